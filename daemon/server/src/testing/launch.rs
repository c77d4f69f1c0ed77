//! How `dotnet test` would start a built test assembly: its platform, folder, environment and settings.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use fuse_engine::formats::{parse_json, parse_xml};
use fuse_files::encoding::decode;
use fuse_platform as platform;
use roxmltree::Node;

use super::filters::Framework;
use crate::building::BuiltTarget;
use crate::host::{Sdk, Toolchain, uses_testing_platform};

/// Only `vstest.console` knows what to do with these.
const CONSOLE_SETTINGS: [&str; 4] =
    ["TestSessionTimeout", "TargetPlatform", "DotNetHostPath", "TargetFrameworkVersion"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    /// We start `testhost`, and speak to it.
    VsTest,
    /// Microsoft.Testing.Platform: we start the application, and speak to it.
    Testing,
    /// VSTest through `dotnet test`, for what `testhost` cannot run alone.
    Console,
}

/// A waiting process serves any run whose launch is equal.
#[derive(Clone, PartialEq, Eq)]
pub struct Launch {
    pub platform: Platform,
    pub framework: Framework,
    pub assembly: PathBuf,
    pub command: Vec<String>,
    pub folder: PathBuf,
    pub variables: BTreeMap<String, String>,
    /// Whether the runtime calls a start-up hook.
    pub takes_hook: bool,
    pub adapters: Vec<PathBuf>,
    pub run_settings: String,
    /// The repository's own, which every test must pass too.
    pub filters: Vec<String>,
}

impl Launch {
    /// `hooks_vstest` says that a target of the repository runs around `dotnet test`.
    pub fn of(target: &BuiltTarget, sdk: &Sdk, toolchain: &Toolchain, hooks_vstest: bool) -> Result<Self, String> {
        let assembly = target.assembly();
        let output = target.output_folder();
        let is_core = target.is("Runtime", ".NETCoreApp");
        let configuration = assembly.with_extension("runtimeconfig.json");
        // A shell sets these anew for each command.
        let steady = toolchain.iter().filter(|(name, _)| !["_", "OLDPWD"].contains(&name.as_str()));
        let mut launch = Self {
            platform: Platform::VsTest,
            framework: Framework::in_folder(output),
            assembly: assembly.to_owned(),
            command: Vec::new(),
            folder: output.to_owned(),
            variables: steady.map(|(name, value)| (name.clone(), value.clone())).collect(),
            takes_hook: is_core && !text_of(&configuration).contains("StartupHookProvider.IsSupported\": false"),
            adapters: Vec::new(),
            run_settings: String::new(),
            filters: Vec::new(),
        };
        let test_host = output.join("testhost.dll");
        let is_chosen = target.is("PrefersPlatform", "true")
            || (sdk.version.major >= 10 && target.project().parent().is_some_and(uses_testing_platform));
        // xUnit v3's adapter only starts the same application, twice.
        let is_adapter_idle = launch.framework == Framework::XunitV3
            && !hooks_vstest
            && ["Settings", "Filter"].iter().all(|name| target.text(name).is_empty());
        if target.is("IsPlatformApplication", "true") && (is_chosen || is_adapter_idle || !test_host.is_file()) {
            launch.start_application(sdk, is_core);
            if is_chosen || !test_host.is_file() {
                launch.read_launch_settings(target)?;
            }
            return Ok(launch);
        }
        let needs_console = launch.read_run_settings(target)?;
        if needs_console || hooks_vstest || !is_core || !test_host.is_file() || target.is("Architecture", "x86") {
            launch.platform = Platform::Console;
        }
        let dependencies = assembly.with_extension("deps.json");
        launch.command = vec![spelled(&sdk.dotnet()), "exec".to_owned()];
        for (option, file) in [("--runtimeconfig", &configuration), ("--depsfile", &dependencies)] {
            launch.command.extend(file.is_file().then(|| [option.to_owned(), spelled(file)]).into_iter().flatten());
        }
        launch.command.push(spelled(&test_host));
        launch.variables.insert("DOTNET_HOST_PATH".to_owned(), spelled(&sdk.dotnet()));
        Ok(launch)
    }

    pub fn has_own_filter(&self) -> bool {
        !self.filters.is_empty() || self.command.iter().any(|word| word.starts_with("--") && word.contains("filter"))
    }

    fn start_application(&mut self, sdk: &Sdk, is_core: bool) {
        self.platform = Platform::Testing;
        let stem = self.assembly.file_stem().unwrap_or_default().to_string_lossy();
        let launcher = self.assembly.with_file_name(platform::executable(&stem));
        self.command = match (is_core, launcher.is_file()) {
            (true, true) => vec![spelled(&launcher)],
            (true, false) => vec![spelled(&sdk.dotnet()), "exec".to_owned(), spelled(&self.assembly)],
            (false, _) if cfg!(windows) => vec![spelled(&self.assembly)],
            (false, _) => vec!["mono".to_owned(), spelled(&self.assembly)],
        };
    }

    /// What `dotnet run` would heed, which VSTest does not.
    fn read_launch_settings(&mut self, target: &BuiltTarget) -> Result<(), String> {
        self.folder = target.path("RunFolder").unwrap_or(self.folder.clone());
        let mut arguments = target.text("RunArguments").trim().to_owned();

        let settings = text_of(&target.project().with_file_name("Properties").join("launchSettings.json"));
        let settings = parse_json(&settings).unwrap_or_default();
        let mut profiles = settings["profiles"].as_object().into_iter().flat_map(|profiles| profiles.values());
        if let Some(profile) = profiles.find(|profile| profile["commandName"] == "Project") {
            let variables = profile["environmentVariables"].as_object().into_iter().flatten();
            self.variables
                .extend(variables.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned()))));
            if arguments.is_empty() {
                profile["commandLineArgs"].as_str().unwrap_or_default().clone_into(&mut arguments);
            }
        }
        let words = shlex::split(&arguments.replace('\\', "\\\\"));
        self.command.extend(words.ok_or_else(|| format!("its arguments have an open quote: {arguments}"))?);
        Ok(())
    }

    /// True if they need `vstest.console`.
    fn read_run_settings(&mut self, target: &BuiltTarget) -> Result<bool, String> {
        let file = target.path("Settings");
        let text = match &file {
            Some(file) => decode(&fs::read(file).map_err(|error| format!("{}: {error}", file.display()))?),
            None => "<RunSettings></RunSettings>".to_owned(),
        };
        let document = parse_xml(&text).map_err(|cause| format!("its run settings do not parse: {cause}"))?;
        let root = document.root_element();
        let configuration = child(root, "RunConfiguration");
        let setting = |name: &str| configuration.and_then(|node| child(node, name));
        let value = |node: Node| node.text().unwrap_or_default().trim().to_owned();

        let variables =
            setting("EnvironmentVariables").into_iter().flat_map(|node| node.children()).filter(Node::is_element);
        self.variables.extend(variables.map(|node| (node.tag_name().name().to_owned(), value(node))));
        self.filters.extend(setting("TestCaseFilter").map(value).into_iter().chain([target.text("Filter").to_owned()]));
        self.filters.retain(|filter| !filter.is_empty());

        let beside = file.as_deref().and_then(Path::parent).unwrap_or(&self.folder);
        let listed =
            [setting("TestAdaptersPaths").map(value).unwrap_or_default(), target.text("AdapterFolders").to_owned()];
        let listed = listed.iter().flat_map(|list| list.split(';')).filter(|folder| !folder.trim().is_empty());
        let folders = listed.map(|folder| beside.join(folder.trim().replace('\\', "/"))).chain([self.folder.clone()]);
        let files = folders.flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten());
        self.adapters = files
            .map(|file| file.path())
            .filter(|path| spelled(path).to_lowercase().ends_with("testadapter.dll"))
            .collect();
        self.adapters.sort();

        // What `vstest.console` adds. Without it, adapters take the run for an editor's and read every test's source.
        let defaults = [("DesignMode", "False"), ("CollectSourceInformation", "False")];
        let lacking = defaults.iter().filter(|(name, _)| setting(name).is_none());
        let added: String = lacking.map(|(name, value)| format!("<{name}>{value}</{name}>")).collect();
        let children = |node: Node| node.children().map(|inner| &text[inner.range()]).collect::<String>();
        let others: String =
            root.children().filter(|node| Some(*node) != configuration).map(|node| &text[node.range()]).collect();
        let own = configuration.map(children).unwrap_or_default();
        self.run_settings =
            format!("<RunSettings><RunConfiguration>{own}{added}</RunConfiguration>{others}</RunSettings>");
        Ok(CONSOLE_SETTINGS.iter().any(|name| setting(name).is_some()))
    }
}

fn child<'a, 'i>(node: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    node.children().find(|inner| inner.has_tag_name(name))
}

fn text_of(path: &Path) -> String {
    decode(&fs::read(path).unwrap_or_default())
}

fn spelled(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
