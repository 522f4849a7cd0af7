//! A file of the tree that is asked about many names, and is not parsed anew for each.

use std::cell::{Cell, OnceCell};
use std::ops::Deref;
use std::rc::Rc;

use super::{Model, named};
use crate::indexed::Indexed;

/// After so many parses around one name each, a parse of the whole file is the cheaper way.
const PARTIAL_PARSES: usize = 8;

pub struct SourceFile {
    path: String,
    text: Indexed<'static>,
    partial_parses: Cell<usize>,
    outline: OnceCell<Option<Rc<OwnedModel>>>,
    whole: OnceCell<Option<Rc<OwnedModel>>>,
    script: OnceCell<Option<Rc<Self>>>,
}

self_cell::self_cell!(
    /// A model with its path and its text.
    pub struct OwnedModel {
        owner: (String, String),
        #[covariant]
        dependent: Model,
    }
);

impl OwnedModel {
    pub fn model(&self) -> &Model<'_> {
        self.borrow_dependent()
    }
}

impl Deref for SourceFile {
    type Target = Indexed<'static>;

    fn deref(&self) -> &Self::Target {
        &self.text
    }
}

impl SourceFile {
    pub fn new(path: &str, text: String) -> Rc<Self> {
        Rc::new(Self {
            path: path.to_owned(),
            text: Indexed::new(text),
            partial_parses: Cell::new(0),
            outline: OnceCell::new(),
            whole: OnceCell::new(),
            script: OnceCell::new(),
        })
    }

    /// Without the bodies of its functions.
    pub fn outline(&self) -> Option<&Model<'_>> {
        let parse = || self.parsed(|path, text| Model::around(path, text, &[]));
        self.outline.get_or_init(parse).as_deref().map(OwnedModel::model)
    }

    /// At least as much as it takes to see every use of a name.
    pub fn around_name(&self, name: &str) -> Option<Rc<OwnedModel>> {
        let count = self.partial_parses.replace(self.partial_parses.get() + 1);
        let parse = || self.parsed(|path, text| Model::whole(path, text));
        let whole = (count >= PARTIAL_PARSES).then(|| self.whole.get_or_init(parse).clone());
        whole.flatten().or_else(|| self.parsed(|path, text| Model::around_name(path, text, name)))
    }

    /// The file itself, or for a component one that has the code of its markup in its script.
    pub fn code(self: Rc<Self>) -> Rc<Self> {
        let script = self.script.get_or_init(|| {
            let code = (named(&self.path)?.markup.as_ref()?.as_script)(&self);
            let is_sound = Model::whole(&self.path, &code).is_some_and(|it| it.is_sound());
            is_sound.then(|| Self::new(&self.path, code))
        });
        script.clone().unwrap_or(self)
    }

    fn parsed(
        &self,
        parse: impl for<'a> FnOnce(&'a str, &'a str) -> Option<Model<'a>>,
    ) -> Option<Rc<OwnedModel>> {
        let owner = (self.path.clone(), self.text.to_string());
        OwnedModel::try_new(owner, |(path, text)| parse(path, text).ok_or(())).ok().map(Rc::new)
    }
}
