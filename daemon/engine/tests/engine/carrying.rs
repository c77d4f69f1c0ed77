//! Wiring that is carried from one snapshot to the next equals wiring that is followed anew.

use std::collections::BTreeMap;

use fuse_engine::index::Index;
use fuse_engine::query::{self, Answer, Asker, Drawing, ResolveKind};
use fuse_engine::snapshot::Snapshot;

use crate::workspace::{WEB_PROJECT, file};

/// Each `@` takes one of the statements, each `#` a number, and each `~` some line breaks.
const TEMPLATES: [(&str, &str); 9] = [
    (
        "Program.cs",
        r#"var builder = WebApplication.CreateBuilder(args); var services = builder.Services;~ services.AddMore(); @
        services.AddScoped<IS>(_ => Maker.Make()); var app = Boot.Finish(builder); app.MapControllers();
        app.UseFastEndpoints(); app.MapGet(Routes.Fixed, Handlers.Get); app.MapGet(Routes.Chosen, () => #);"#,
    ),
    (
        "More.cs",
        "static class More { ~static void Idle() { @ } public static void AddMore(this IServiceCollection services) { @ }
        public static void AddUnused(this IServiceCollection services) { ~services.AddSingleton<IS, C1>(); } }",
    ),
    ("Boot.cs", "static class Boot { ~static void Other() { @ } public static WebApplication Finish(WebApplicationBuilder b) => b.Build(); }"),
    ("Maker.cs", "static class Maker { ~static void Other() { @ } public static IS Make() { @ return new C#(); } }"),
    (
        "Routes.cs",
        r#"static class Routes { ~public const string Fixed = "/f#"; public static string Chosen = "/c"; static void Set() { @ } }"#,
    ),
    ("Handlers.cs", "static class Handlers { static void Before() { @ }~ public static void Get(IS service) { @ } }"),
    ("Services.cs", "public interface IS { } class C0 : IS { void Run() { @ } }~ class C1 : IS { void Run() { @ } }"),
    (
        "Web.cs",
        r#"[Route("api")] public class WebController : ControllerBase { ~[HttpGet("a")] public void A() { @ }
        ~[HttpGet("b#")] public void B() { @ } } class Fast : EndpointWithoutRequest { public override void Configure() { @ } }"#,
    ),
    ("Reader.cs", "class Reader(IConfiguration settings) { ~void Read() { @ } }"),
];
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
    fn text(&self, template: usize) -> String {
        let fill = |(at, c): (usize, char)| {
            let choice = self.0.get(&(template, at)).copied().unwrap_or(0);
            match c {
                '@' => STATEMENTS[choice].to_owned(),
                '#' => (choice % 2).to_string(),
                '~' => "\n".repeat(choice % 3),
                _ => c.to_string(),
            }
        };
        TEMPLATES[template].1.char_indices().map(fill).collect()
    }

    fn index(&self) -> Index {
        let sources = (0..TEMPLATES.len()).map(|template| file(TEMPLATES[template].0, &self.text(template)));
        let mut index = Index::default();
        index.apply(sources.chain([file("App.csproj", WEB_PROJECT)]).collect());
        index
    }
}

fn answers(snapshot: &Snapshot) -> String {
    let asker = Asker::default();
    snapshot.query(|graph| {
        let resolved = [(ResolveKind::Service, "IS"), (ResolveKind::Config, "Key"), (ResolveKind::Route, "GET /api/a")]
            .map(|(kind, subject)| query::resolve(graph, &asker, kind, subject, Some(0)).unwrap().text(&asker));
        let impact = query::impact(graph, &asker, "Handlers.Get", None, None).unwrap().text(&asker);
        [query::overview(graph, &asker, Drawing::Text, Some(0)).text(&asker), resolved.concat(), impact].concat()
    })
}

#[test]
fn any_sequence_of_edits_gives_the_wiring_of_a_fresh_index() {
    let (mut carried, mut followed) = (0, 0);
    for seed in 0..12 {
        let (mut random, mut workspace) = (fastrand::Rng::with_seed(seed), Workspace(BTreeMap::new()));
        let mut snapshot = Snapshot::of(workspace.index());
        for step in 0..80 {
            let template = random.usize(..TEMPLATES.len());
            let slots: Vec<_> = TEMPLATES[template].1.match_indices(['@', '#', '~']).map(|(at, _)| at).collect();
            workspace.0.insert((template, random.choice(slots).unwrap()), random.usize(..STATEMENTS.len()));
            let mut index = snapshot.index().clone();
            index.apply(vec![file(TEMPLATES[template].0, &workspace.text(template))]);
            let rewires = snapshot.query(|graph| fuse_engine::may_rewire(graph, &index));
            *if rewires { &mut followed } else { &mut carried } += 1;
            snapshot = snapshot.successor(index);
            assert_eq!(answers(&snapshot), answers(&Snapshot::of(workspace.index())), "seed {seed}, step {step}");
        }
    }
    assert!(carried > 250 && followed > 250, "{carried} carried and {followed} followed: one is hardly exercised");
}
