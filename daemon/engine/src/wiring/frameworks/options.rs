//! Configuration: which section is bound to which type, and which keys are read directly.

use super::framework::Framework;
use crate::facts::Kind;
use crate::graph::{Graph, Type};
use crate::index::{Code, File};
use crate::wiring::model::Setting;
use crate::wiring::startup::{Builder, Call, Interpreter, Value};

pub const FRAMEWORK: Framework = Framework {
    anywhere: Some(anywhere),
    index: Some(index),
    wiring_calls: &["BindConfiguration"],
    other_wiring: Some(reads),
    searched_files: Some(configured_files),
    collections: &["IConfigureOptions", "IPostConfigureOptions", "IValidateOptions"],
    ..Framework::NONE
};

fn anywhere<'s>(
    interpreter: &mut Interpreter<'_, 's>,
    call: &Call<'s>,
    builder: Option<&Builder>,
) -> Option<Value<'s>> {
    let receiver = call.code.child(0).receiver()?;
    let base = || match call.arguments.first() {
        Some((code, value)) if receiver.name() == "ConfigurationBinder" => section_of(interpreter, code.value(), value),
        _ => section_of(interpreter, receiver, &call.receiver),
    };
    let key = || {
        call.values()
            .take(1 + usize::from(receiver.name() == "ConfigurationBinder"))
            .find(|key| matches!(key, Value::Text(_)))
            .map(Value::text)
    };
    let passed = || call.arguments.iter().find_map(|(code, value)| section_of(interpreter, code.value(), value));
    let (section, bound) = match call.name {
        "GetSection" | "GetRequiredSection" => {
            return Some(Value::Section(
                below(&base().unwrap_or_default(), &call.values().next()?.text()),
                builder.cloned(),
            ));
        }
        "GetConnectionString" => (below("ConnectionStrings", &key()?), None),
        "GetValue" => (below(&base()?, &key()?), None),
        "Configure" | "ConfigureOptions" if builder.is_some() => {
            (passed()?, Some(call.type_arguments.first()?.clone()))
        }
        "Get" => (base()?, Some(call.types().into_iter().next()?)),
        "BindConfiguration" => (key()?, Some(options_of(interpreter, receiver)?)),
        "Bind" => match options_of(interpreter, receiver) {
            Some(options) => (passed()?, Some(options)),
            None => (
                below(&base()?, &key().unwrap_or_default()),
                Some(interpreter.static_type(call.arguments.iter().rfind(|(_, value)| !value.is_callable())?.0)),
            ),
        },
        _ => return None,
    };
    interpreter.note_setting(call.code, section, bound.clone());
    Some(match call.name {
        "Get" => bound.map_or(Value::Unknown, |of| Value::Object(of, None)),
        "GetValue" | "GetConnectionString" => Value::Unknown,
        _ => builder.cloned().map_or(Value::Unknown, Value::Builder),
    })
}

/// `configuration["A:B"]`.
fn index<'s>(interpreter: &mut Interpreter<'_, 's>, code: Code<'s>) -> Option<Value<'s>> {
    let receiver = interpreter.evaluate(code.child(0));
    let key = interpreter.evaluate(code.child(1));
    let base = section_of(interpreter, code.child(0), &receiver)?;
    if let Value::Text(key) = key {
        interpreter.note_setting(code, below(&base, &key), None);
    }
    Some(Value::Unknown)
}

impl<'s> Interpreter<'_, 's> {
    fn note_setting(&mut self, code: Code<'s>, section: String, bound: Option<Type<'s>>) {
        let Some(container) = self.containers.len().checked_sub(1) else { return };
        let site = self.site(code, container);
        self.mark_seen(code);
        self.containers[container].settings.push(Setting { section, bound, site });
    }
}

/// The path of an expression that is configuration; empty for the root.
fn section_of<'s>(interpreter: &Interpreter<'_, 's>, code: Code<'s>, value: &Value<'s>) -> Option<String> {
    let is_root = || {
        let declared = interpreter.static_type(code);
        matches!(declared.name(), "IConfiguration" | "IConfigurationRoot" | "ConfigurationManager")
            && declared.symbol().is_none()
            || (!declared.is_known()
                && (code.name() == "Configuration"
                    || value.builder().is_some() && code.name().to_lowercase().starts_with("config")))
    };
    if let Value::Section(path, _) = value { Some(path.clone()) } else { is_root().then(String::new) }
}

/// The `T` of the `AddOptions<T>()` that a chain begins with.
fn options_of<'s>(interpreter: &Interpreter<'_, 's>, link: Code<'s>) -> Option<Type<'s>> {
    let mut chain = std::iter::successors(Some(link.child(0)), |name| Some(name.receiver()?.child(0)));
    chain
        .find(|name| name.name().starts_with("AddOptions"))?
        .type_arguments()
        .next()
        .map(|written| interpreter.written_type(written))
}

fn below(section: &str, key: &str) -> String {
    format!("{section}:{key}").trim_matches(':').to_owned()
}

/// `configuration["Key"]` and `configuration.GetValue<T>("Key")` have no telling name, so their files are looked at.
fn configured_files<'s>(graph: &Graph<'s>) -> Vec<&'s File> {
    graph
        .index
        .files_holding("IConfiguration")
        .into_iter()
        .filter(|file| file.uses_of("IConfiguration").next().is_some())
        .collect()
}

fn reads<'s>(graph: &Graph<'s>) -> Vec<Code<'s>> {
    let calls = graph
        .index
        .uses_of_any(&["GetSection", "GetRequiredSection", "GetConnectionString"])
        .filter_map(Code::as_callee);
    let is_read = |code: &Code| {
        code.child(1).kind() != Kind::Literal
            && (code.kind() == Kind::Index || (code.kind() == Kind::Call && code.child(0).name() == "GetValue"))
    };
    let receiver = |read: Code<'s>| if read.kind() == Kind::Index { read.child(0) } else { read.child(0).child(0) };
    calls
        .chain(
            configured_files(graph)
                .into_iter()
                .flat_map(|file| file.code())
                .filter(is_read)
                .filter(move |read| graph.type_of(receiver(*read)).name() == "IConfiguration"),
        )
        .collect()
}
