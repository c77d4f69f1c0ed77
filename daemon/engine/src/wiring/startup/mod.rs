//! Follows start-up code in order, through helpers, lambdas and virtual calls, wherever a builder is passed.
//! What it meets on a builder goes to the framework rules.

mod activation;
mod call;
mod calls;
mod flow;
mod names;
mod reads;
mod recording;
mod value;

use std::rc::Rc;

pub use call::Call;
pub use reads::Reads;
pub use recording::DISCRIMINATORS;
use rustc_hash::{FxHashMap, FxHashSet};
use value::Frame;
pub use value::{Builder, UNKNOWN_TEXT, Value};

use super::frameworks;
use super::model::{Condition, Container, Liveness, Site};
use crate::facts::Kind;
use crate::graph::{Graph, Type};
use crate::index::{Code, Symbol};

/// The work allowed for one entry point, in nodes.
const MAX_STEPS: u32 = 2_000_000;
const MAX_DEPTH: u32 = 1_000;

pub struct Interpreter<'g, 's> {
    pub graph: &'g Graph<'s>,
    pub containers: Vec<Container<'s>>,
    /// A rule that looks into a body without running it must add it.
    pub read: Reads<'s>,
    /// By the member that starts an application.
    pub controllers: FxHashMap<Symbol<'s>, Vec<Symbol<'s>>>,
    /// The conditions under which each container exists at all, which say nothing of its contents.
    born_under: Vec<Vec<Condition>>,
    /// Methods that build a container for their caller.
    builders: FxHashSet<Symbol<'s>>,
    root: Option<(Symbol<'s>, Liveness)>,
    frame: Rc<Frame<'s>>,
    /// By their declaring node, with the number of conditions there. No method runs twice at once, so one map serves.
    variables: FxHashMap<Code<'s>, (Value<'s>, usize)>,
    fields: FxHashMap<Symbol<'s>, Value<'s>>,
    /// What a member was found to hold, on an object of some exact class.
    remembered: FxHashMap<(Symbol<'s>, Option<Symbol<'s>>), Value<'s>>,
    activations: Vec<Activation<'s>>,
    conditions: Vec<Condition>,
    seen: FxHashSet<Code<'s>>,
    choices: u64,
    steps: u32,
    depth: u32,
}

/// One running method, lambda or initializer.
struct Activation<'s> {
    body: Code<'s>,
    called_at: Option<Code<'s>>,
    /// Entered only to learn a value, with no builder at hand.
    is_detour: bool,
    returned: Vec<Value<'s>>,
    /// Whether the path being followed has returned or thrown.
    has_left: bool,
}

impl<'g, 's> Interpreter<'g, 's> {
    pub fn new(graph: &'g Graph<'s>, builders: FxHashSet<Symbol<'s>>) -> Self {
        Self {
            graph,
            containers: Vec::new(),
            read: Reads::default(),
            controllers: FxHashMap::default(),
            born_under: Vec::new(),
            builders,
            root: None,
            frame: Rc::new(Frame { types: Vec::new(), this: Value::Unknown }),
            variables: FxHashMap::default(),
            fields: FxHashMap::default(),
            remembered: FxHashMap::default(),
            activations: Vec::new(),
            conditions: Vec::new(),
            seen: FxHashSet::default(),
            choices: 0,
            steps: 0,
            depth: 0,
        }
    }

    /// Follows a member that builds a container.
    pub fn start(&mut self, member: Symbol<'s>) {
        self.reset(member, Liveness::Application);
        self.run_member(member, None, Frame { types: Vec::new(), this: Value::Unknown }, Vec::new(), false);
    }

    /// Follows a member that no application reaches, as if it had been handed a builder.
    pub fn start_unreached(&mut self, member: Symbol<'s>, liveness: Liveness) {
        self.reset(member, liveness);
        let builder = self.new_container();
        // A route builder that comes from elsewhere may be a group, with any prefix.
        let group = Builder { prefix: UNKNOWN_TEXT.to_string().into(), group: u64::MAX, ..builder.clone() };
        let given = |parameter: Code<'s>| match parameter.child(0).name() {
            "IEndpointRouteBuilder" | "RouteGroupBuilder" => Value::Builder(group.clone()),
            name if frameworks::hosting::is_builder_type(name) => Value::Builder(builder.clone()),
            _ => Value::Unknown,
        };
        let arguments = member.parameters().map(|parameter| (parameter, given(parameter))).collect();

        self.run_member(member, None, Frame { types: Vec::new(), this: Value::Unknown }, arguments, false);
    }

    fn reset(&mut self, root: Symbol<'s>, liveness: Liveness) {
        (self.root, self.steps) = (Some((root, liveness)), 0);
        self.variables.clear();
        self.fields.clear();
        self.remembered.clear();
    }

    pub fn new_container(&mut self) -> Builder {
        if let Some((origin, liveness)) = self.root {
            let project = origin.file.projects.first().copied();
            let name = project.map_or("", |id| &self.graph.index.projects.all[id].name).to_owned();
            self.containers.push(Container::new(name, project, liveness, origin));
            self.born_under.push(self.conditions.clone());
        }
        Builder { container: self.containers.len() - 1, prefix: "".into(), group: 0 }
    }

    /// In code that no application reaches, anything that a wiring call is made on is taken for a builder.
    fn assumed_builder(&self, name: &str) -> Option<Builder> {
        (!self.is_in_application() && frameworks::is_wiring_call(name)).then(|| Builder {
            container: self.containers.len() - 1,
            prefix: UNKNOWN_TEXT.to_string().into(),
            group: u64::MAX,
        })
    }

    fn is_in_application(&self) -> bool {
        self.root.is_some_and(|(_, liveness)| liveness == Liveness::Application)
    }

    pub fn mark_seen(&mut self, call: Code<'s>) {
        self.seen.insert(call);
    }

    pub fn has_seen(&self, call: Code<'s>) -> bool {
        self.seen.contains(&call)
    }

    /// A type as written, with the running method's type arguments filled in.
    pub fn written_type(&self, code: Code<'s>) -> Type<'s> {
        self.graph.type_written_as(code).substitute(&self.frame.types)
    }

    pub fn static_type(&self, code: Code<'s>) -> Type<'s> {
        self.graph.type_of(code).substitute(&self.frame.types)
    }

    /// Where a call stands and when it runs, as its container sees it.
    pub fn site(&self, call: Code<'s>, container: usize) -> Site<'s> {
        let mut code = call;
        for activation in self.activations.iter().rev().filter(|activation| activation.body.kind() == Kind::Declaration)
        {
            match activation.called_at {
                Some(caller) if activation.body.contains(code) && self.takes_from_caller(code) => code = caller,
                _ => break,
            }
        }
        let born_under = &self.born_under[container];
        let mut conditions: Vec<_> =
            self.conditions.iter().filter(|condition| !born_under.contains(condition)).cloned().collect();
        let calls = self.activations.iter().filter_map(|activation| activation.called_at).chain([call]);
        conditions.extend(calls.flat_map(|call| flow::directives_around(call, &self.graph.index.projects)));
        Site { code, conditions }
    }

    /// Whether a call's own arguments or type arguments are the enclosing method's parameters.
    fn takes_from_caller(&self, call: Code<'s>) -> bool {
        let is_parameter = |code: Code<'s>| {
            code.kind() == Kind::Name
                && code.root().children().any(|declared| {
                    declared.node().name == code.node().name
                        && (declared.kind() == Kind::TypeParameter
                            || (declared.kind() == Kind::Parameter
                                && matches!(declared.child(0).name(), "Type" | "Delegate")))
                })
        };
        let arguments = call.arguments().filter(|argument| argument.kind() != Kind::Lambda);
        call.child(0).type_arguments().chain(arguments).flat_map(Code::descendants).any(is_parameter)
    }

    pub fn evaluate(&mut self, code: Code<'s>) -> Value<'s> {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.depth > MAX_DEPTH {
            self.give_up(code);
            return Value::Unknown;
        }
        self.depth += 1;
        let value = self.evaluate_node(code);
        self.depth -= 1;
        value
    }

    /// Past a limit, what the rest registers is unknown rather than nothing.
    fn give_up(&mut self, code: Code<'s>) {
        let root = self.root.map(|(origin, _)| origin);
        for container in
            self.containers.iter_mut().filter(|container| Some(container.origin) == root && container.opaque.is_empty())
        {
            container.opaque.push(Site { code, conditions: Vec::new() });
        }
    }

    fn evaluate_node(&mut self, code: Code<'s>) -> Value<'s> {
        match code.kind() {
            Kind::Name | Kind::Member => self.read(code),
            Kind::Call => self.call(code),
            Kind::New => self.construct(code),
            Kind::Lambda => Value::Lambda(code, self.frame.clone()),
            Kind::TypeOf => Value::Type(self.written_type(code.child(0))),
            Kind::Text => Value::Text(code.name().to_owned()),
            Kind::Literal => match code.name() {
                "null" => Value::Null,
                word @ ("true" | "false") => Value::Bool(word == "true"),
                number => Value::Text(number.to_owned()),
            },
            Kind::Concat => Value::Text(crate::source::shorten(
                &code.children().map(|part| self.evaluate(part).text()).collect::<String>(),
                1000,
            )),
            Kind::Coalesce => match (self.evaluate(code.child(0)), self.evaluate(code.child(1))) {
                (Value::Null, fallback) => fallback,
                (value @ (Value::Unknown | Value::Either(..)), fallback) => Value::either("", [value, fallback]),
                (value, _) => value,
            },
            Kind::Not => match self.evaluate(code.child(0)) {
                Value::Bool(known) => Value::Bool(!known),
                _ => Value::Unknown,
            },
            Kind::Cast => self.evaluate(code.child(1)),
            Kind::Await | Kind::Named | Kind::Body => self.evaluate(code.child(0)),
            Kind::This | Kind::Base => self.frame.this.clone(),
            Kind::List | Kind::Initializer => {
                match code.all(Kind::Initializer).next().filter(|_| code.kind() == Kind::List) {
                    Some(elements) => self.evaluate(elements),
                    None => Value::list(code.children().map(|element| self.evaluate(element)).collect()),
                }
            }
            Kind::Index => frameworks::index(self, code),
            Kind::Local => self.declare(code),
            Kind::Assign => self.assign(code),
            Kind::Block
            | Kind::Try
            | Kind::Return
            | Kind::Throw
            | Kind::If
            | Kind::Switch
            | Kind::Arm
            | Kind::Foreach => self.run(code),
            _ => {
                code.children().for_each(|child| drop(self.evaluate(child)));
                Value::Unknown
            }
        }
    }
}
