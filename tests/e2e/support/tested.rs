//! A library and its tests, which run on the clinic's small adapter and so need no package.

use serde_json::Value;

use super::{Sandbox, column, copy, library_with, repository};

impl Sandbox {
    /// `Lib/Lib.cs` and `Tests/Tests.cs` have these texts, and all is committed.
    pub fn with_tests(self, library: &str, tests: &str) -> Self {
        copy(&repository("tests/fixtures/clinic/tests/Clinic.TestAdapter"), &self.root.join("Adapter"));
        let project = r#"<PropertyGroup><IsTestProject>true</IsTestProject>
            <GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles></PropertyGroup>
            <ItemGroup><ProjectReference Include="../Lib/Lib.csproj;../Adapter/Clinic.TestAdapter.csproj" />
            <Reference Include="$(MSBuildExtensionsPath)testhost.dll" /><Using Include="Clinic.TestAdapter" /></ItemGroup>"#;
        let shared = "<Project><PropertyGroup><ImplicitUsings>enable</ImplicitUsings><Nullable>annotations</Nullable>
            </PropertyGroup></Project>";
        let work = self.with_compiler().with_files(&[
            ("Directory.Build.props", shared),
            (".gitignore", "bin/\nobj/\n"),
            ("Lib/Lib.csproj", &library_with("")),
            ("Lib/Lib.cs", library),
            ("Tests/Tests.csproj", &library_with(project)),
            ("Tests/Tests.cs", tests),
        ]);
        work.commit();
        work
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) {
        self.write(path, self.edited(path, old, new));
    }

    pub fn add_to_project(&self, project: &str, xml: &str) {
        self.edit(project, "</Project>", &format!("{xml}</Project>"));
    }

    /// The verdict of `test`, each test that failed or else each error's id, and "(built)" if it took a real build.
    pub fn tested(&self, arguments: &[&str]) -> String {
        let answer = self.json(&[&["test"], arguments].concat());
        let results = answer["results"].as_array().unwrap_or_else(|| panic!("{answer}"));
        let failed: Value = results.iter().filter(|result| result["outcome"] == "failed").cloned().collect();
        let built = (answer["realBuilds"][0] != Value::Null).then(|| "(built)".to_owned());
        let verdict = answer["verdict"].as_str().unwrap().to_owned();
        let causes = column(&answer["missing"], "cause");
        [vec![verdict], column(&failed, "name"), column(&answer["buildErrors"], "id"), causes, Vec::from_iter(built)]
            .concat()
            .join(" ")
    }
}
