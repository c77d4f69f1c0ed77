//! What a task's text says: its terms, and the names, paths and routes in it.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

use crate::index::terms::{bridges, split_words, stem};

const MOST_TERMS: usize = 60;
const MOST_NAMES: usize = 30;
/// The words of English, and of commit messages, that say nothing of where.
const STOP_WORDS: &str = "a about after all also an and any are as at be been before being but by can cannot could did do does doesn don for from \
    had has have how i if in instead into is isn it its just let may more must my no not now of on only or our over s should so some t than that the \
    their them then there these they this to too up us via was we were what when where which while why will with without won would you \
    add added adding adds allow allows bug bugfix chore feat fix fixed fixes fixing improve improved issue issues make makes please pr \
    refactor remove removed support update updated use used uses using";
static STOPS: LazyLock<Vec<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
const ADDING: [&str; 11] =
    ["add", "adds", "added", "adding", "allow", "feat", "implement", "introduce", "new", "store", "support"];
const ASKING: [&str; 6] = ["how", "what", "where", "which", "who", "why"];
const MOST_WORDS_IN_A_TYPE: usize = 3;
const VERBS: [&str; 5] = ["GET", "POST", "PUT", "DELETE", "PATCH"];

pub struct Task<'t> {
    /// Each with its weight: a word that is repeated counts for more.
    pub terms: Vec<(Rc<str>, f32)>,
    pub bridges: Vec<Rc<str>>,
    /// What is written like an identifier, a dotted name or a file's name.
    pub names: Vec<&'t str>,
    pub routes: Vec<String>,
    pub sections: Vec<&'t str>,
    pub is_question: bool,
    /// Whether it speaks of adding something.
    pub is_feature: bool,
    /// In lower case, the likeliest first: the names that the type may have to which it adds.
    pub extended: Vec<String>,
}

pub fn is_stop_word(word: &str) -> bool {
    STOPS.iter().any(|stop| stop.eq_ignore_ascii_case(word))
}

impl<'t> Task<'t> {
    pub fn read(text: &'t str) -> Self {
        // A ticket's number.
        let is_reference = |word: &&str| {
            word.contains('#') && word.trim_matches(|c: char| !c.is_alphanumeric()).chars().all(|c| c.is_ascii_digit())
        };
        let written: Vec<_> = text.split_whitespace().filter(|word| !is_reference(word)).collect();
        let mut counts = BTreeMap::<Rc<str>, (f32, usize)>::new();
        for (position, word) in written.iter().enumerate() {
            // Inside an identifier, every word tells.
            let parts: Vec<_> = split_words(word).collect();
            let is_identifier = parts.len() > 1 && looks_like_code(word.trim_matches(|c: char| !c.is_alphanumeric()));
            for part in parts.iter().filter(|part| is_identifier || (part.len() > 1 && !is_stop_word(part))) {
                counts.entry(stem(part)).or_insert((0.0, position)).0 += 1.0;
            }
        }
        let mut terms: Vec<_> = counts.into_iter().collect();
        terms.sort_by(|a, b| b.1.0.total_cmp(&a.1.0).then(a.1.1.cmp(&b.1.1)));
        let words: Vec<_> = written.iter().flat_map(|word| split_words(word)).take(MOST_TERMS).collect();
        let mut joins: Vec<_> =
            bridges(&words).into_iter().chain(terms.iter().take(MOST_TERMS).map(|(term, _)| term.clone())).collect();
        joins.retain(|bridge| {
            !bridge.strip_suffix('*').is_some_and(|start| STOPS.iter().any(|stop| stop.starts_with(start)))
        });
        joins.sort();
        joins.dedup();

        let pieces = written
            .iter()
            .flat_map(|word| word.split(|c: char| !c.is_alphanumeric() && !"_./\\".contains(c)))
            .map(|piece| piece.trim_matches('.'));
        let mut names = Vec::new();
        pieces
            .filter(|piece| {
                piece.len() > 2
                    && piece.contains(char::is_alphabetic)
                    && (looks_like_code(piece) || piece.starts_with(char::is_uppercase))
                    && !is_stop_word(piece)
            })
            .for_each(|name| names.extend((names.len() < MOST_NAMES && !names.contains(&name)).then_some(name)));
        let bare = |word: &'t str| word.trim_matches(|c: char| "`'\"(),.;".contains(c));
        let route = |at: usize| {
            let verb = at.checked_sub(1).map(|before| bare(written[before])).filter(|verb| VERBS.contains(verb));
            let path = bare(written[at]);
            (path.len() > 1 && (path.starts_with('/') || path.starts_with("api/") || verb.is_some()))
                .then(|| format!("{} {path}", verb.unwrap_or("*")))
        };
        let is_section = |word: &&str| {
            word.split(':').count() > 1
                && word
                    .split(':')
                    .all(|part| part.starts_with(char::is_alphabetic) && part.chars().all(char::is_alphanumeric))
        };
        // A phrase ends at a stop word, so one stands for each stop.
        let clauses = text.split(['\n', ',', ';', ':', '(']).flat_map(|part| part.split(". "));
        let lower: Vec<_> =
            clauses.flat_map(|part| split_words(part).chain(["and"])).map(str::to_lowercase).take(MOST_TERMS).collect();
        // With no noun after it, `new` is the keyword.
        let is_keyword =
            |at: usize| at > 0 && lower[at] == "new" && lower.get(at + 1).is_none_or(|next| is_stop_word(next));
        let adding = (0..lower.len()).find(|&at| ADDING.contains(&&*lower[at]) && !is_keyword(at));
        Self {
            is_question: lower.first().is_some_and(|word| ASKING.contains(&word.as_str())),
            is_feature: adding.is_some(),
            extended: adding.map(|at| objects_in(&lower[at..])).unwrap_or_default(),
            terms: terms
                .into_iter()
                .take(MOST_TERMS)
                .map(|(term, (count, _))| (term, 1.0 + count.ln() / 2.0))
                .collect(),
            bridges: joins,
            names,
            routes: (0..written.len()).filter_map(route).take(MOST_NAMES).collect(),
            sections: written.iter().map(|word| bare(word)).filter(is_section).take(MOST_NAMES).collect(),
        }
    }
}

/// What follows a preposition, in the singular: `orderitem` for "to the order items".
fn objects_in(words: &[String]) -> Vec<String> {
    let mut found = Vec::new();
    for at in (0..words.len()).filter(|at| ["to", "on", "for", "in", "per"].contains(&&*words[*at])) {
        let rest =
            words[at + 1..].iter().skip_while(|word| ["a", "an", "the", "each", "every", "all"].contains(&&***word));
        let phrase = rest.take_while(|word| !is_stop_word(word)).take(MOST_WORDS_IN_A_TYPE + 1);
        let phrase: Vec<_> =
            phrase.map(String::as_str).filter(|word| !["entity", "model", "class"].contains(word)).collect();
        let name = phrase.concat();
        let singulars = [("", ""), ("s", ""), ("es", ""), ("ies", "y")];
        found.extend(singulars.iter().filter_map(|(end, own)| Some(format!("{}{own}", name.strip_suffix(end)?))));
    }
    found
}

/// As no word of English does.
pub fn looks_like_code(word: &str) -> bool {
    word.contains(['_', '.', '/', '\\'])
        || (word.chars().skip(1).any(char::is_uppercase) && word.contains(char::is_lowercase))
}
