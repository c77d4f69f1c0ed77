//! The budget and the stated size are real.

use fuse_engine::context::{Format, Presentation, Request, context};
use fuse_engine::query::Asker;
use fuse_engine::tokens::count_tokens;

use crate::workspace::{graph, index};

#[test]
fn a_budget_is_kept_unless_the_answer_says_so_and_filled_while_there_is_more() {
    let mut random = fastrand::Rng::with_seed(5);
    let stated = regex::Regex::new(r"(?i)tokens\D+(\d+)").unwrap();
    for _ in 0..6 {
        let neighbour = |n| {
            let members: String = (0..random.usize(1..9))
                .map(|m| {
                    format!(
                        "    public int M{m}(Seed seed) => \"{}\".Length;\n",
                        "]]> ``` é ".repeat(random.usize(..9))
                    )
                })
                .collect();
            format!("//- N{n}.cs\npublic class N{n}\n{{\n{members}}}\n")
        };
        let neighbours: String = (0..20).map(neighbour).collect();
        let body: String = (0..20).map(|n| format!("new N{n}().M0(this);\n")).collect();
        let index =
            index(&format!("//- Seed.cs\npublic class Seed {{ public void Run() {{ {body} }} }}\n{neighbours}"));
        for format in [Format::Xml, Format::Markdown, Format::Json] {
            let ask = |budget| {
                let presentation = Presentation { max_tokens: Some(budget), format, ..Presentation::default() };
                let request = Request { seeds: vec!["Seed".to_owned()], presentation, ..Request::default() };
                context(&graph(&index), &Asker::default(), &request, &"ready").unwrap().text
            };
            let everything = count_tokens(&ask(1_000_000)) as u32;
            for budget in [20, 150].into_iter().chain((0..6).map(|_| random.u32(400..everything))) {
                let answer = ask(budget);
                let real = bpe_openai::o200k_base().count(answer.as_str()) as u32;
                assert_eq!((&stated.captures(&answer).unwrap()[1], &answer), (&*real.to_string(), &ask(budget)));
                assert!(
                    answer.contains("Seed.cs") && (real <= budget || answer.contains("the seeds alone exceed")),
                    "{answer}"
                );
                assert!(budget < 400 || real * 10 >= budget * 9, "{real} of {budget}: {answer}");
                match format {
                    Format::Xml => drop(roxmltree::Document::parse(&answer).unwrap()),
                    Format::Json => drop(serde_json::from_str::<serde_json::Value>(&answer).unwrap()),
                    Format::Markdown => {
                        assert_eq!(answer.lines().filter(|line| line.starts_with("```")).count() % 2, 0)
                    }
                }
            }
        }
    }
}

#[test]
fn counting_by_lines_equals_counting_the_whole() {
    let pieces = [
        "\n", "\r\n", "\r", " ", "    ", "\t", "/", "//", "\\n", "\\", "n", "'s", "Word", "é", "\u{a0}", "12", "345",
        ";", "}", "\"",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3_000 {
        let text: String = (0..random.usize(..25)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert_eq!(count_tokens(&text), bpe_openai::o200k_base().count(text.as_str()), "{text:?}");
    }
}
