//! Wiring that is carried from one snapshot to the next equals wiring that is followed anew.

use std::collections::BTreeMap;

use fuse_engine::index::{Change, Index};
use fuse_engine::query::{self, Asker, Drawing, Renderable, ResolveKind};
use fuse_engine::snapshot::Snapshot;

use crate::workspace::{WEB_PROJECT, application, file};

/// Each `@` takes one of the statements, `$` a member, `%` a type, `^` a using, `#` a number, and `~` some line breaks.
/// A file with nothing in it is not there.
const TEMPLATES: [(&str, &str); 15] = [
    (
        "Program.cs",
        r#"^ var builder = WebApplication.CreateBuilder(args); var services = builder.Services;~ services.AddMore(); @
        services.AddScoped<IS>(_ => Maker.Make()); var app = Boot.Finish(builder); app.MapControllers();
        app.UseFastEndpoints(); app.MapGet(Routes.Fixed, Handlers.Get); app.MapGet(Routes.Chosen, () => #);
        app.MapGrpcService<Greeter>(); services.AddLate(); services.AddScoped<ILate, Late>(); new Mapper(app).MapAll();
        services.Scan(scan => scan.FromAssemblyOf<Plugin>().AddClasses().AsImplementedInterfaces()); %"#,
    ),
    (
        "More.cs",
        "static class More { $ ~static void Idle() { @ } public static void AddMore(this IServiceCollection services) { @ }
        public static void AddUnused(this IServiceCollection services) { ~services.AddSingleton<IS, C1>(); } } %",
    ),
    ("Boot.cs", "% static class Boot { $ ~static void Other() { @ } public static WebApplication Finish(WebApplicationBuilder b) => b.Build(); }"),
    ("Maker.cs", "^ static class Maker { $ ~static void Other() { @ } public static IS Make() { @ return new C#(); } }"),
    (
        "Routes.cs",
        r#"static class Routes { ~public const string Fixed = "/f#"; public static string Chosen = "/c"; static void Set() { @ } $ }"#,
    ),
    ("Handlers.cs", "% static class Handlers { $ static void Before() { @ }~ public static void Get(IS service) { @ } $ }"),
    ("Services.cs", "^ % public interface IS { } class C0 : IS { $ void Run() { @ } }~ % partial class C1 : IS { void Run() { @ } $ }"),
    (
        "Web.cs",
        r#"% [Route("api")] public class WebController : ControllerBase { $ ~[HttpGet("a")] public void A() { @ }
        ~[HttpGet("b#")] public void B() { @ } } class Fast : EndpointWithoutRequest { $ public override void Configure() { @ } }"#,
    ),
    ("Reader.cs", "class Reader(IConfiguration settings) { $ ~void Read() { @ } }"),
    ("Mapper.cs", r#"class Mapper(WebApplication web) { $ $ public void MapAll() => web.MapGet("/m", () => 1); }"#),
    ("Greeter.cs", "% public class Greeter : Hello.HelloBase { $ $ public override void Say() { @ } }"),
    ("hello.proto", "package v#;~\nservice Hello {}"),
    ("Plugins/Plugin.cs", "% public class Plugin { $ }"),
    ("Aside.cs", "^ % % static class Aside { $ $ } class Other# { $ $ }"),
    ("New.cs", "^%"),
];
const MEMBERS: [&str; 14] = [
    "",
    "int count;",
    "void Help() { Log(1); }",
    "void Help(int times) { }",
    "class Inner { }",
    r#"[HttpPost("c")] public void C() { }"#,
    "public override void Shout() { }",
    "public void HandleAsync() { }",
    "public static void Get() { }",
    "public static void AddLate(this IServiceCollection services) => services.AddUnused();",
    "void Wire(IServiceCollection services) => services.AddScoped<IS, C0>();",
    r#"static void Reset() { Chosen = "/e"; }"#,
    r#"void Peek() { var read = settings["Other"]; }"#,
    "object web;",
];
const TYPES: [&str; 12] = [
    "",
    "class Plain { void Help() { } }",
    "record Point(int X);",
    "enum Mode { One }",
    "interface ILate { }",
    "class Late : IS { }",
    r#"public class NewController { public void Index() { } [Route("n")] public void Other() { } }"#,
    "public class Derived : WebController { }",
    "class Slow : Fast { }",
    "abstract partial class C1 { }",
    "partial class C1(IUnknown unknown) { } interface IUnknown { }",
    "namespace Deep { class C0 : IS { } class Late { } }",
];
const USINGS: [&str; 4] = ["", "using Deep;", "global using Deep;", "using C1 = C0;"];
const STATEMENTS: [&str; 12] = [
    "",
    "var one = 1;",
    "\nLog(1, 2);\n",
    "if (Ready) { Log(3); }",
    "services.AddScoped<IS, C0>();",
    "if (Mode == 1) services.AddTransient<IS, C1>();",
    "if (Mode != 1) services.AddTransient<IS, C1>();",
    "services.AddUnused();",
    r#"Chosen = "/d";"#,
    r#"var read = settings["Key"];"#,
    r#"Get("/fast");"#,
    "var other = WebApplication.CreateBuilder();",
];

/// With one slot of one file changed each time, as a person edits.
struct Workspace(BTreeMap<(usize, usize), usize>);

impl Workspace {
    fn file(&self, template: usize) -> Change {
        let fill = |(at, c): (usize, char)| {
            let choice = self.0.get(&(template, at)).copied().unwrap_or(0);
            match c {
                '@' => STATEMENTS[choice % STATEMENTS.len()].to_owned(),
                '$' => MEMBERS[choice % MEMBERS.len()].to_owned(),
                '%' => TYPES[choice % TYPES.len()].to_owned(),
                '^' => USINGS[choice % USINGS.len()].to_owned(),
                '#' => (choice % 2).to_string(),
                '~' => "\n".repeat(choice % 3),
                _ => c.to_string(),
            }
        };
        let path = TEMPLATES[template].0;
        let text = TEMPLATES[template].1.char_indices().map(fill).collect::<String>();
        if text.is_empty() { (path.into(), None) } else { file(path, &text) }
    }

    fn index(&self) -> Index {
        let sources = (0..TEMPLATES.len()).map(|template| self.file(template));
        let mut index = Index::default();
        let projects = [file("App.csproj", WEB_PROJECT), file("Plugins/Plugins.csproj", "<Project />")];
        index.apply(sources.chain(projects).collect());
        index
    }
}

fn answers(snapshot: &Snapshot) -> String {
    let asker = Asker::default();
    snapshot.query(|graph| {
        let resolved = [(ResolveKind::Service, "IS"), (ResolveKind::Config, "Key"), (ResolveKind::Route, "GET /api/a")]
            .map(|(kind, subject)| query::resolve(graph, &asker, kind, subject, Some(0)).unwrap().text(&asker));
        let impact = query::impact(graph, &asker, "Handlers", None, None).unwrap().text(&asker);
        [query::overview(graph, &asker, Drawing::Text, Some(0)).text(&asker), resolved.concat(), impact].concat()
    })
}

#[test]
fn any_sequence_of_edits_gives_the_wiring_of_a_fresh_index() {
    // By whether declarations were edited, and whether the wiring was carried.
    let mut counts = [[0; 2]; 2];
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut workspace = Workspace(BTreeMap::new());
        let mut snapshot = Snapshot::of(workspace.index());
        answers(&snapshot);
        for step in 0..30 {
            let template = random.usize(..TEMPLATES.len());
            let slots: Vec<_> = TEMPLATES[template].1.match_indices(['@', '$', '%', '^', '#', '~']).collect();
            let (at, slot) = random.choice(slots).unwrap();
            let before = workspace.file(template).1.map(|content| content.hash);
            workspace.0.insert((template, at), if random.usize(..4) == 0 { 0 } else { random.usize(..1_000) });
            if before == workspace.file(template).1.map(|content| content.hash) {
                continue;
            }
            let mut index = snapshot.index().clone();
            index.apply(vec![workspace.file(template)]);
            snapshot = snapshot.successor(index);
            assert_eq!(answers(&snapshot), answers(&Snapshot::of(workspace.index())), "seed {seed}, step {step}");
            let is_carried = snapshot.query(|graph| graph.followed_at() < graph.index.revision);
            counts[usize::from("$%".contains(slot))][usize::from(is_carried)] += 1;
        }
    }
    assert!(counts.iter().flatten().all(|count| *count > 100), "one case is hardly exercised: {counts:?}");
}

#[test]
fn a_new_file_counts_though_start_up_code_never_names_what_it_declares() {
    let mapper = r#"partial class Mapper(WebApplication web) { public void All() => web.MapGet("/m", () => 1); }"#;
    for (startup, declarations, added) in [
        (
            "services.Scan(scan => scan.FromAssemblyOf<Marker>().AddClasses().AsSelf());",
            "public class Marker { }",
            "public class Found { }",
        ),
        (
            "builder.Build().MapDefaultControllerRoute();",
            "",
            "public class FreshController { public void Index() { } }",
        ),
        (
            "services.AddScoped<IS, C>();",
            "interface IS { } namespace Deep { class C(IT t) : IS { } interface IT { } }",
            "global using Deep;",
        ),
        ("new Mapper(builder.Build()).All();", mapper, "partial class Mapper { object web; }"),
    ] {
        let wiring = |snapshot: &Snapshot| {
            let asker = Asker::default();
            snapshot.query(|graph| query::overview(graph, &asker, Drawing::Text, Some(0)).text(&asker))
        };
        let mut index = application(startup, declarations);
        let before = Snapshot::of(index.clone());
        let earlier = wiring(&before);
        index.apply(vec![file("App/Added.cs", added)]);
        let expected = wiring(&Snapshot::of(index.clone()));
        assert_ne!(expected, earlier, "{added}");
        assert_eq!(wiring(&before.successor(index)), expected, "{added}");
    }
}

#[test]
fn a_new_constructor_brings_its_fault_to_carried_wiring() {
    let mut index = application("services.AddScoped<C>();", "class C { } interface IS { }");
    let before = Snapshot::of(index.clone());
    before.query(|graph| graph.followed_at());
    index.apply(vec![file("App/Types.cs", "class C { public C(IS s) { } } interface IS { }")]);
    let after = before.variant(index);
    let faults = before.query(|old| after.query(|new| fuse_engine::introduced_faults(old, new, &["App/Types.cs"])));
    assert_eq!(faults.len(), 1);
    assert!(faults[0].message.starts_with("C needs IS"), "{}", faults[0]);
}
