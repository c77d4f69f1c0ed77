//! Decides the condition of an `#if`.

/// `None` if it rests on a symbol of which `is_defined` cannot tell, or is more than `!`, `&&`, `||` and brackets.
pub fn holds(condition: &str, is_defined: &impl Fn(&str) -> Option<bool>) -> Option<bool> {
    let condition = condition.trim();
    for (operator, deciding) in [("||", true), ("&&", false)] {
        let is_outermost = |at: &usize| condition[..*at].matches('(').count() == condition[..*at].matches(')').count();
        if let Some(at) = condition.match_indices(operator).map(|(at, _)| at).find(is_outermost) {
            let sides = [&condition[..at], &condition[at + 2..]].map(|side| holds(side, is_defined));
            return if sides.contains(&Some(deciding)) { Some(deciding) } else { sides[0].and(sides[1]) };
        }
    }
    match condition {
        "true" | "false" => Some(condition == "true"),
        _ if condition.contains("==") || condition.contains("!=") => None,
        _ if condition.starts_with('!') => holds(&condition[1..], is_defined).map(|inner| !inner),
        _ if condition.starts_with('(') => holds(condition[1..].strip_suffix(')')?, is_defined),
        symbol => is_defined(symbol),
    }
}
