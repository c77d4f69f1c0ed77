//! The budget and the stated size are real.

use fuse_engine::context::{Format, Request, context};
use fuse_engine::graph::Graph;
use fuse_engine::query::Asker;

use crate::workspace::index;

#[test]
fn the_stated_size_is_the_real_one_and_keeps_the_budget_unless_it_says_so() {
    let neighbours: String = (0..5)
        .map(|n| format!("//- N{n}.cs\npublic class N{n} {{ public int Go(Seed seed, string why) => {n}; }}\n"))
        .collect();
    let body: String = (0..5).map(|n| format!("new N{n}().Go(this, \"{}\");\n", "because ".repeat(30))).collect();
    let index = index(&format!("//- Seed.cs\npublic class Seed {{ public void Run() {{ {body} }} }}\n{neighbours}"));
    let stated = regex::Regex::new(r"(?i)tokens\D+(\d+)").unwrap();
    let mut sizes = std::collections::BTreeSet::new();
    for format in [Format::Xml, Format::Markdown, Format::Json] {
        for budget in (20..1_200).step_by(37) {
            let request =
                Request { seeds: vec!["Seed".to_owned()], max_tokens: Some(budget), format, ..Request::default() };
            let answer = context(&Graph::new(&index), &Asker::default(), &request, &"ready").unwrap();
            let real = bpe_openai::o200k_base().count(answer.as_str());
            assert_eq!(stated.captures(&answer).unwrap()[1], real.to_string(), "{answer}");
            assert!(real <= budget as usize || answer.contains("the seeds alone exceed"), "{answer}");
            assert!(answer.contains("Seed.cs"));
            sizes.insert(real);
        }
    }
    assert!(sizes.len() > 15);
}
