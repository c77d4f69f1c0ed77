//! A route template on the first line, and a question about a route on the rest.
#![no_main]

use fuse_engine::routes::{RouteQuery, Template, join};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (written, asked) = input.split_once('\n').unwrap_or((input, input));
    let template = Template::parse(written);
    let query = RouteQuery::parse(asked);

    let strict = template.fit(&query, false);
    let loose = template.fit(&query, true);
    assert!(strict.is_none() || loose.is_some(), "a loose match is never the pickier one");
    assert!(Template::parse("{*rest}").fit(&query, false).is_some(), "a catch-all fits everything");
    assert!(Template::parse(&query.path).fit(&query, false).is_some(), "a route is found by its own template");
    assert_eq!(Template::parse(&format!("/{written}")), template, "a leading slash means nothing");

    let joined = join(written, asked);
    assert!(joined.starts_with('/') && !joined.starts_with("//"), "{joined:?}");
    assert_eq!(join(&joined, ""), joined);
});
