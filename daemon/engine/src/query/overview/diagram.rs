//! The wiring as a Mermaid or Graphviz drawing.

use super::answer::{Drawing, Overview};
use crate::query::answer::Renderable;

impl Overview {
    pub(super) fn diagram(&self) -> Vec<String> {
        let is_dot = self.drawing == Drawing::Dot;
        let quoted = if is_dot { dot_label } else { mermaid_label };
        let mut lines =
            vec![if is_dot { "digraph wiring {\n  rankdir=LR; node [shape=box];" } else { "flowchart LR" }.to_owned()];
        for (group, (application, links)) in self.by_application().enumerate() {
            lines.push(if is_dot {
                format!("  subgraph cluster_{group} {{\n    label={};", quoted(application))
            } else {
                format!("  subgraph a{group}{}", quoted(application))
            });
            let mut names: Vec<&str> = Vec::new();
            for link in links {
                let [from, to] = [&link.subject, &link.target.name].map(|name| {
                    let number = names.iter().position(|known| known == name).unwrap_or_else(|| {
                        names.push(name);
                        lines.push(if is_dot {
                            format!("    n{group}_{} [label={}];", names.len() - 1, quoted(name))
                        } else {
                            format!("    n{group}_{}{}", names.len() - 1, quoted(name))
                        });
                        names.len() - 1
                    });
                    format!("n{group}_{number}")
                });
                let label = link.target.lifetime.map_or(link.kind, |lifetime| lifetime.word());
                lines.push(if is_dot {
                    format!("    {from} -> {to} [label=\"{label}\"];")
                } else {
                    format!("    {from} -->|{label}| {to}")
                });
            }
            lines.push(if is_dot { "  }" } else { "  end" }.to_owned());
        }
        if is_dot {
            lines.push("}".to_owned());
        }
        lines.extend(
            self.faults
                .iter()
                .map(|fault| format!("{}{}", self.comment_marker(), fault.to_string().replace(['\r', '\n'], " "))),
        );
        lines
    }
}

fn dot_label(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace(['\r', '\n'], " "))
}

fn mermaid_label(text: &str) -> String {
    let escaped = |c: char| if "\"<>#&`\r\n".contains(c) { format!("#{};", c as u32) } else { c.to_string() };
    format!("[\"{}\"]", text.chars().map(escaped).collect::<String>())
}
