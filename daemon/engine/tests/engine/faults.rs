//! Wiring that compiles and fails at run time, and wiring that only looks as if it would.

use fuse_engine::query::{Asker, Drawing, Renderable, overview};

use crate::workspace::{application, graph};

const TYPES: &str = r#"
    public interface IStore {} public class Store : IStore {} public class User(IStore store) {} public class Middle(IStore store) {} public class Top(Middle middle) {}
    public class Lenient(IStore store = null) {} public class Many(IEnumerable<IStore> all) {} public class Two { public Two() {} public Two(IStore store) {} }
    public record Ship : IRequest; public class Shipper : IRequestHandler<Ship> {}"#;

#[track_caller]
fn check(startup: &str, expected: &str) {
    let index = application(&format!("var app = builder.Build(); {startup}"), TYPES);
    let text = overview(&graph(&index), &Asker::default(), Drawing::Text, None).text(&Asker::default());
    let faults: Vec<_> =
        text.lines().filter(|line| line.starts_with("App/")).filter_map(|line| Some(line.split_once(' ')?.1)).collect();
    assert_eq!(faults.join("; "), expected, "{startup}");
}

#[test]
fn a_service_that_nothing_registers() {
    let missing = "unregistered: User needs IStore, which App does not register";
    check("services.AddScoped<User>();", missing);
    check("services.AddScoped<User>().AddKeyedScoped<IStore, Store>(1);", missing);
    check(
        r#"app.MapGet("/a", (IStore store) => 1);"#,
        "unregistered: GET /a needs IStore, which App does not register",
    );
    for sound in [
        "services.AddScoped<User>().AddScoped<IStore, Store>();",
        "services.AddScoped<User>(); if (isOn) services.AddScoped<IStore, Store>();",
        "services.AddScoped<Lenient>().AddScoped<Many>().AddScoped<Two>();",
        "services.AddScoped(provider => new User(null));",
        "services.AddScoped<User>().AddPackageThing<Store>();",
        "services.AddScoped<User>().AddEverythingFrom(typeof(User).Assembly);",
        "services.AddScoped<User>(); foreach (var type in Find()) services.AddScoped(type.Service, type.Class);",
    ] {
        check(sound, "");
    }
}

#[test]
fn a_singleton_that_holds_a_scoped_service() {
    check(
        "services.AddSingleton<User>().AddScoped<IStore, Store>();",
        "captive: the singleton User holds the scoped IStore in App",
    );
    check(
        "services.AddSingleton<Top>().AddTransient<Middle>().AddScoped<IStore, Store>();",
        "captive: the singleton Top holds the scoped IStore in App, through Middle",
    );
    check("services.AddSingleton<User>().AddScoped<IStore, Store>().AddSingleton<IStore, Store>();", "");
}

#[test]
fn two_endpoints_on_one_route() {
    let same =
        "ambiguous-route: GET /A/{other} is served by both Program.Main (lambda) and Program.Main (lambda) in App";
    check("app.MapGet(\"/a/{id}\", () => 1);\napp.MapGroup(\"A\").MapGet(\"{other}\", () => 2);", same);
    for sound in [
        "app.MapGet(\"/a\", () => 1);\napp.MapPost(\"/a\", () => 2);",
        "app.MapGet(\"/a/{id:int}\", () => 1);\napp.MapGet(\"/a/{id}\", () => 2);",
        "app.MapGroup(\"a\").HasApiVersion(1).MapGet(\"/\", () => 1);\napp.MapGroup(\"a\").HasApiVersion(2).MapGet(\"/\", () => 2);",
        "if (isOn) app.MapGet(\"/a\", () => 1);\nelse app.MapGet(\"/a\", () => 2);",
        "app.MapGroup(First()).MapGet(\"/a\", () => 1);\napp.MapGroup(Second()).MapGet(\"/a\", () => 2);",
    ] {
        check(sound, "");
    }
}

#[test]
fn a_request_without_a_handler() {
    check("record Pack : IRequest;", "unhandled: nothing handles the request Pack");
    check("sender.Send(new Pack()); record Pack : IRequest;", "unhandled: nothing handles the request Pack");
    check("record Payload : IRequest; record Envelope(Payload Inner);", "");
    check("record Base : IRequest; record Pack : Base; class Packer : IRequestHandler<Pack> {}", "");
    check("record Pack : IRequest; class Any<T> : IRequestHandler<T> where T : IRequest {}", "");
}
