//! What names mean in Razor and XAML, where that differs from C#.

use fuse_files::paths::{folder_of, stem_of};
use heck::ToKebabCase;

use super::{Definition, Graph, Meaning};
use crate::facts::{Kind, Modifier, SymbolKind};
use crate::index::{Code, File, Symbol};
use crate::markup::{CODE_OR_TEXT, CUSTOM_TAG, FRAMEWORK, Markup};
use crate::projects::folders_upward;

const SHOWING_VIEWS: [&str; 6] =
    ["View", "PartialView", "Partial", "PartialAsync", "RenderPartial", "RenderPartialAsync"];
const SHOWING_COMPONENTS: [&str; 2] = ["InvokeAsync", "ViewComponent"];

impl<'s> Graph<'s> {
    /// Whether a name in an attribute's value is only a word, as in `Title="Total"`.
    pub(super) fn is_plain_text(&self, name: Code<'s>, meaning: &Meaning<'s>) -> bool {
        let is_wrapper = |outer: &Code| outer.kind() == Kind::Call && outer.child(0).name() == CODE_OR_TEXT;
        let Some(wrapper) = name.ancestors().find(is_wrapper) else { return false };
        let is_method = matches!(meaning, Meaning::Member(member, _) if member.kind() == SymbolKind::Method);
        if name.file.markup == Some(Markup::Xaml) {
            let takes_event = |member: &Symbol| member.parameters().count() == 2;
            return !(is_method && matches!(meaning, Meaning::Member(member, _) if takes_event(member)));
        }
        if self.bindings(name.file).is_some_and(|bindings| !bindings.uses.is_empty()) {
            return self.bound(name).is_none() && !matches!(meaning, Meaning::Variable(_));
        }
        let parameter =
            wrapper.parent().filter(|parent| parent.kind() == Kind::Assign).map(|set| self.type_of(set.child(0)));
        match parameter.as_ref().filter(|of| of.is_known()) {
            Some(of) => of.name().eq_ignore_ascii_case("string"),
            None => wrapper.child(1) == name && !is_method && name.name().starts_with(char::is_uppercase),
        }
    }

    /// The XAML or Razor file that a code-behind belongs to.
    pub(super) fn markup_before(&self, file: &File) -> Option<&'s File> {
        let path = file.path.strip_suffix(".cs")?;
        (path.ends_with("xaml") || path.ends_with(".razor")).then(|| self.index.file(path))?
    }

    /// The classes whose `@inject`s a Razor file has too.
    pub(super) fn importing_classes(&self, file: &File) -> impl Iterator<Item = Symbol<'s>> {
        self.index.imports_of(file).into_iter().filter_map(|imports| imports.symbols().next())
    }

    /// The view, view component or tag helper that some code shows by its name.
    pub fn shown_by(&self, code: Code<'s>) -> Option<Symbol<'s>> {
        if code.kind() == Kind::Assign && code.child(0).name() == "Layout" && code.file.markup == Some(Markup::View) {
            return self.view_named(code.child(1).name(), code);
        }
        let callee = code.child(0);
        let first = code.child(1);
        let name = match first.kind() {
            Kind::Text => Some(first.name()),
            Kind::Call if first.child(0).name() == "nameof" => Some(first.child(1).name()),
            _ => None,
        };
        match (callee.name(), name) {
            _ if code.kind() != Kind::Call => None,
            (CUSTOM_TAG, Some(tag)) => self.helper_for(tag, code.file),
            (method, Some(name)) if SHOWING_VIEWS.contains(&method) => self.view_named(name, code),
            ("View" | "PartialView", None) if callee.kind() == Kind::Name && self.type_of(first).name() != "string" => {
                let owner = code.owner()?;
                let is_component = owner.name().starts_with("Invoke");
                self.view_named(if is_component { "Default" } else { owner.name().trim_end_matches("Async") }, code)
            }
            (method, Some(name)) if SHOWING_COMPONENTS.contains(&method) => {
                (method == "ViewComponent" || callee.receiver()?.name() == "Component").then_some(())?;
                let names = [format!("{name}ViewComponent"), name.to_owned()];
                let mut classes = names.iter().flat_map(|name| self.index.types.get(name));
                classes.find(|class| self.derives_from(*class, "ViewComponent") && self.is_visible(*class, code.file))
            }
            _ => None,
        }
    }

    /// The places that show a class by its name.
    pub(super) fn showings_of(&self, class: Symbol<'s>) -> Vec<Code<'s>> {
        let methods: &[&str] = match class.kind() {
            SymbolKind::Class if class.file.markup == Some(Markup::View) => &[&SHOWING_VIEWS[..], &["Layout"]].concat(),
            SymbolKind::Class if self.derives_from(class, "ViewComponent") => &SHOWING_COMPONENTS,
            SymbolKind::Class if self.derives_from(class, "TagHelper") => &[CUSTOM_TAG],
            _ => return Vec::new(),
        };
        let places = self.index.uses_of_any(methods).filter(|name| name.node().up == 1).filter_map(Code::parent);
        places.filter(|place| self.shown_by(*place) == Some(class)).collect()
    }

    fn derives_from(&self, class: Symbol<'s>, base: &str) -> bool {
        self.supertypes(class).iter().any(|each| each.symbol().is_none() && each.name().ends_with(base))
    }

    /// By MVC's search: beside the caller or in its controller's folder, and then in each `Shared` above that.
    fn view_named(&self, name: &str, from: Code<'s>) -> Option<Symbol<'s>> {
        let project = self.index.projects.all[*from.file.projects.first()?].folder();
        let within = |folder: &str, rest: &str| format!("{folder}/{rest}").trim_start_matches('/').to_owned();
        let file = format!("{}.cshtml", name.trim_end_matches(".cshtml"));
        let view = |path: String| self.index.file(&path)?.symbols().next();
        if file.starts_with(['~', '/']) {
            return view(within(project, file.trim_start_matches(['~', '/'])));
        }
        let own = folder_of(&from.file.path);
        let class = from.owner()?.nearest_type()?.name();
        let places = match class.strip_suffix("Controller") {
            _ if from.file.markup.is_some() || self.is_page_model(from.file) => vec![String::new()],
            Some(controller) => vec![format!("Views/{controller}/")],
            None => {
                let component = class.trim_end_matches("ViewComponent");
                ["Views", "Pages"].map(|root| format!("{root}/Shared/Components/{component}/")).to_vec()
            }
        };
        let shared = ["Shared/", "Views/Shared/", "Pages/Shared/"].map(str::to_owned);
        let folders = folders_upward(own).take_while(|folder| folder.len() >= project.len());
        let mut paths = folders.flat_map(|folder| places.iter().chain(&shared).map(move |place| (folder, place)));
        paths.find_map(|(folder, place)| view(within(folder, &format!("{place}{file}"))))
    }

    fn is_page_model(&self, file: &File) -> bool {
        stem_of(&file.path).ends_with(".cshtml")
    }

    /// `tag` is an element's name, or an attribute's in brackets.
    fn helper_for(&self, tag: &str, from: &File) -> Option<Symbol<'s>> {
        let takes = |helper: &Symbol<'s>| {
            let mut targets = helper.code().attributes("HtmlTargetElement").peekable();
            if targets.peek().is_none() {
                return helper.name().trim_end_matches("TagHelper").to_kebab_case() == tag;
            }
            let text_of = |value: Code<'s>| match self.meaning(value) {
                Meaning::Member(constant, _) => {
                    constant.code().all(Kind::Body).next().map_or("", |body| body.child(0).name())
                }
                _ => value.name(),
            };
            targets.flat_map(Code::arguments).any(|argument| match (argument.kind(), tag.strip_prefix('[')) {
                (Kind::Assign | Kind::Named, Some(attribute)) => {
                    let list = argument.children().last().map_or("", text_of);
                    list.split(',').any(|name| name.trim() == attribute.trim_end_matches(']'))
                }
                _ => text_of(argument) == tag,
            })
        };
        let helpers = self.subtypes(Definition::External("TagHelper")).into_iter();
        helpers.filter(|helper| !helper.is(Modifier::Abstract) && self.is_visible(*helper, from)).find(takes)
    }

    /// The uses of a member's name in markup whose receiver's type is not known, as in most of WPF's bindings.
    pub fn possible_uses_in_markup(&self, member: Symbol<'s>) -> Vec<Code<'s>> {
        let is_open = |name: &Code<'s>| {
            name.file.markup.is_some()
                && self.is_visible(member, name.file)
                && self.bound(*name).is_none()
                && name.receiver().is_some_and(|receiver| !self.type_of(receiver).is_known())
                && !name.dotted().is_some_and(|path| path.starts_with(FRAMEWORK))
        };
        let is_reachable = !member.kind().is_type() && !member.is(Modifier::Private) && !member.is(Modifier::Static);
        self.index.uses_of(if is_reachable { member.name() } else { "" }).filter(is_open).collect()
    }
}
