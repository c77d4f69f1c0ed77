//! An index that followed edits answers as one built from nothing.

use std::collections::BTreeMap;

use fuse_engine::index::{Index, WordIndexer};
use fuse_engine::query::{self, Asker, FindKind, Renderable, ResolveKind};

use crate::workspace::{WEB_PROJECT, file, graph};

fn random_file(random: &mut fastrand::Rng) -> (String, String) {
    let folder = random.choice(["App", "Lib", "Lib/Sub", "Loose"]).unwrap();
    let name = random.u8(..4);
    let other = random.u8(..4);
    let source = match random.u8(..8) {
        0 => {
            return (
                "App/App.csproj".to_owned(),
                WEB_PROJECT.replace(
                    "</Project>",
                    if other < 3 {
                        r#"<ItemGroup><ProjectReference Include="../Lib/Lib.csproj"/></ItemGroup></Project>"#
                    } else {
                        "</Project>"
                    },
                ),
            );
        }
        1 => return ("Lib/Lib.csproj".to_owned(), "<Project Sdk=\"Microsoft.NET.Sdk\"/>".to_owned()),
        2 => format!(
            "var b = WebApplication.CreateBuilder(); b.Services.AddScoped<IS, C{name}>(); b.Services.Add{other}();"
        ),
        3 => format!(
            "static class X {{ public static void Add{name}(this IServiceCollection s) => s.AddScoped<IS, C{other}>(); }}"
        ),
        4 => "global using N; public interface IS { void Run(); }".to_owned(),
        5 => format!(
            "namespace N; public partial class C{name} : C{other} {{ void Call(IS service) => service.Run(); }}"
        ),
        _ => format!("public partial class C{name} : IS {{ public void Run() {{ }} }} // runs quickly {other}"),
    };
    (format!("{folder}/F{}.cs", random.u8(..3)), source)
}

fn answers(index: &Index) -> String {
    let graph = graph(index);
    let asker = Asker::default();
    let resolved = [(ResolveKind::Service, "IS"), (ResolveKind::Symbol, "IS.Run"), (ResolveKind::Symbol, "C1")];
    let found = [(FindKind::Symbol, "c"), (FindKind::Text, "1 quickly"), (FindKind::Path, "b/f")];
    let uses = index.files.values().flat_map(|file| file.symbols()).flat_map(|symbol| {
        graph
            .references(symbol)
            .to_vec()
            .into_iter()
            .map(move |at| format!("{} {}:{}", symbol.qualified_name(), at.file.path, at.node().at))
    });
    let resolved =
        resolved.map(|(kind, subject)| query::resolve(&graph, &asker, kind, subject, Some(0)).unwrap().text(&asker));
    let found = found.map(|(kind, subject)| query::find(&graph, &asker, kind, subject, Some(0)).unwrap().text(&asker));
    resolved.into_iter().chain(found).chain(uses).collect::<Vec<_>>().join("\n")
}

#[test]
fn any_sequence_of_edits_renames_and_deletes_equals_a_fresh_index() {
    let mut wired = 0;
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut files = BTreeMap::<String, String>::new();
        let mut index = Index::default();
        let mut words = WordIndexer::new().unwrap();
        for step in 0..60 {
            let (path, mut text) = random_file(&mut random);
            let mut changes = Vec::new();
            if let Some(gone) = random
                .choice(files.keys().cloned().collect::<Vec<_>>())
                .filter(|gone| random.u8(..4) == 0 && *gone != path)
            {
                let moved = files.remove(&gone).unwrap();
                text = if random.bool() && gone.ends_with(".cs") && path.ends_with(".cs") { moved } else { text };
                changes.push((gone.into(), None));
            }
            changes.push(file(&path, &text));
            files.insert(path, text);
            index.apply(changes);
            if step % 20 == 10 {
                index.adopt_words(words.commit(&index).unwrap());
            }

            let mut fresh = Index::default();
            fresh.apply(files.iter().map(|(path, text)| file(path, text)).collect());
            let expected = answers(&fresh);
            assert_eq!(answers(&index), expected, "seed {seed}, step {step}");
            wired += usize::from(expected.starts_with("IS wired"));
        }
    }
    assert!(wired > 100, "the edits hardly exercise the wiring");
}
