//! `rename` and `safe-delete` where something goes by names. The running program is the judge.

use crate::support::{Sandbox, column, library_with};

const PROGRAM: &str = r#"using System;
using System.Linq;
using System.Text.Json;
IShape shape = new Circle();
Console.WriteLine($"{shape} {new Named()} {Phase.Begun} {new Pair(1)}");
Console.WriteLine(JsonSerializer.Serialize(new Bill()));
Console.WriteLine(Describe<Tagged>() + typeof(Mirrored).GetMethod("Hid" + "den", (System.Reflection.BindingFlags)36)?.Name.Length);
Console.WriteLine(new Plain().Sum() + "Plain" + Type.GetType("Loaded")?.IsClass);
foreach (var found in typeof(Plain).Assembly.GetTypes().Where(type => type.Name.EndsWith("Plugin"))) Console.WriteLine("plugin");
static string Describe<T>() => typeof(T).Name;
"#;
const TYPES: &str = r#"public interface IShape { }
public class Circle : IShape { }
public class Named { public int Size { get; set; } public override string ToString() => "named"; }
public enum Phase { Begun }
public record Pair(int Left);
public class Bill { public Line First { get; set; } = new(); public int Total() => 0; }
public class Line { public int Cents { get; set; } }
public class Tagged { }
public class Mirrored { private void Hidden() { } }
public class Loaded { }
public class ClockPlugin { }
public class Plain { public int Count { get; set; } public int Sum() => Count; private void Spare() { } }
"#;

#[test]
fn what_is_called_clean_leaves_the_output_as_it_was() {
    let executable = library_with("<PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>");
    let work = Sandbox::new().with_compiler().with_files(&[
        (".gitignore", "bin/\nobj/\n"),
        ("App/App.csproj", &executable),
        ("App/Program.cs", PROGRAM),
        ("App/Types.cs", TYPES),
    ]);
    let output = || work.dotnet(&["run", "--project", "App"]).out;
    let expected = output();
    assert!(expected.contains("plugin"), "{expected}");
    let refactor =
        |arguments: &str| work.json(&[&["refactor"], &arguments.split(' ').collect::<Vec<_>>()[..]].concat());
    let renames =
        ["Circle", "Phase.Begun", "Pair", "Pair.Left", "Line.Cents", "Tagged", "Hidden", "Loaded", "ClockPlugin"];
    let deletions = ["Line.Cents", "Hidden", "Loaded", "ClockPlugin"].map(|name| format!("safe-delete {name}"));
    for arguments in renames.map(|name| format!("rename {name} --new-name Other")).iter().chain(&deletions) {
        let answer = refactor(arguments);
        assert!(
            answer["verdict"] == "refused" && answer["sites"][0]["path"] == "App/Program.cs",
            "{arguments}: {answer}"
        );
    }
    let accepted = refactor("rename Line.Cents --new-name Pence --accept-unfollowed");
    assert_eq!(column(&accepted["unfollowed"], "note"), ["its name may reach Serialize"]);

    let renames = ["IShape", "Named.Size", "Named", "Phase", "Bill.Total", "Line", "Plain.Count", "Plain.Sum"];
    let renames = renames.iter().enumerate().map(|(number, name)| format!("rename {name} --new-name Other{number}"));
    for arguments in
        renames.chain(["safe-delete Spare".to_owned(), "rename ClockPlugin --new-name TimePlugin".to_owned()])
    {
        let answer = refactor(&arguments);
        assert_eq!(answer["verdict"], "clean", "{arguments}: {answer}");
        assert_eq!(work.run(&["apply", "--write", "--edit-id", answer["editId"].as_str().unwrap()]).status, 0);
    }
    assert_eq!(output(), expected);
}

#[test]
fn markup_sql_snapshots_and_apps_are_sites_of_a_refusal() {
    let components =
        library_with(r#"<ItemGroup><FrameworkReference Include="Microsoft.AspNetCore.App" /></ItemGroup>"#);
    let work = Sandbox::new().with_compiler().with_files(&[
        ("Ui/Ui.csproj", &components.replace("NET.Sdk", "NET.Sdk.Razor")),
        ("Ui/Knob.razor", "<p>@Turn The Title is prose.</p>"),
        ("Ui/Desk.razor", r#"<Knob @bind-Turn="turn" /> @code { int turn; }"#),
        (
            "Ui/Knob.razor.cs",
            "using Microsoft.AspNetCore.Components; namespace Ui; public partial class Knob {
            [Parameter] public int Turn { get; set; }\n[Parameter] public EventCallback<int> TurnChanged { get; set; } }",
        ),
        ("Ui/View.xaml", r#"<Label Text="{Binding Caption}" />"#),
        ("Ui/Model.cs", "public class Model { public string Caption => null; public string Title => null; public void Prints() { } public void Greet() { } }"),
        ("Ui/State.cs", "public enum State { Paid }"),
        ("Ui/Query.cs", r#"class Query { const string Text = "select 1 where state = 'Paid'"; }"#),
        ("Ui/Model.Prints.verified.txt", "printed"),
        ("Ui/Chat.cs", "public class Chat : Microsoft.AspNetCore.SignalR.Hub { public void Say() { } }"),
        ("tools/greet.cs", "#:project ../Ui/Ui.csproj\nnew Model().Greet();"),
    ]);
    for (symbol, site) in [
        ("Knob.Turn", "Ui/Knob.razor.cs"),
        ("Caption", "Ui/View.xaml"),
        ("State.Paid", "Ui/Query.cs"),
        ("Prints", "Ui/Model.Prints.verified.txt"),
        ("Chat.Say", "Ui/Chat.cs"),
        ("Model.Greet", "tools/greet.cs"),
    ] {
        let answer = work.json(&["refactor", "rename", symbol, "--new-name", "Other"]);
        assert!(
            answer["verdict"] == "refused" && column(&answer["sites"], "path").contains(&site.to_owned()),
            "{symbol}: {answer}"
        );
    }
    assert_eq!(work.json(&["refactor", "safe-delete", "Chat.Say"])["verdict"], "refused");
    assert_eq!(work.json(&["refactor", "rename", "Title", "--new-name", "Other"])["verdict"], "clean");
}

#[test]
fn a_refactoring_warns_of_the_wiring_that_it_breaks() {
    let work = Sandbox::new().with_compiler().with_files(&[
        ("Web/Web.csproj", &library_with("").replace("NET.Sdk", "NET.Sdk.Web")),
        (
            "Web/Program.cs",
            "using Microsoft.Extensions.DependencyInjection;
            Microsoft.AspNetCore.Builder.WebApplication.CreateBuilder().Services.AddScoped<Till>();",
        ),
        ("Web/Till.cs", "public class Till { public Till() { } } public class Drawer { }"),
    ]);
    let answer = work.json(&[
        "refactor",
        "add-parameter",
        "Till.Till()",
        "--parameter-type",
        "Drawer",
        "--parameter-name",
        "drawer",
    ]);
    assert_eq!(column(&answer["diagnostics"], "id"), ["unregistered"], "{answer}");
}
