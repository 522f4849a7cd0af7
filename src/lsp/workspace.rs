//! The editor's folders and open files, and the work trees that they lie in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lsp_types::Uri;

use super::text::Text;
use super::uri;
use super::work_tree::WorkTree;
use crate::git::Layout;

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub text: Text,
    /// Its path with no link in it, as git and the findings have it.
    pub file: PathBuf,
    /// Of its work tree.
    pub root: Option<PathBuf>,
}

/// A work tree is served for as long as it holds a folder or an open file.
#[derive(Default)]
pub struct Workspace {
    /// By the editor's own path, with the root of its work tree.
    folders: BTreeMap<PathBuf, Option<PathBuf>>,
    /// By the editor's own path.
    pub documents: BTreeMap<PathBuf, Document>,
    /// By root.
    pub work_trees: BTreeMap<PathBuf, WorkTree>,
}

impl Workspace {
    pub fn add_folder(&mut self, uri: &Uri) {
        if let Some(path) = uri::to_path(uri) {
            let root = self.serve(&path);
            self.folders.insert(path, root);
        }
    }

    pub fn remove_folder(&mut self, uri: &Uri) {
        if let Some(path) = uri::to_path(uri) {
            self.folders.remove(&path);
        }
    }

    pub fn open(&mut self, uri: Uri, version: i32, text: &str) {
        if let Some(path) = uri::to_path(&uri) {
            let (text, file) = (Text::new(text), without_links(&path));
            self.documents.insert(path, Document { uri, version, text, file, root: None });
        }
    }

    pub fn document(&self, uri: &Uri) -> Option<&Document> {
        self.documents.get(&uri::to_path(uri)?)
    }

    /// The work tree of a file. It is looked for anew, since a repository can be made at any time.
    pub fn locate(&mut self, uri: &Uri) -> Option<(&mut WorkTree, PathBuf)> {
        let path = uri::to_path(uri)?;
        let (file, root) = (without_links(&path), self.serve(&path));
        if let Some(document) = self.documents.get_mut(&path) {
            (document.file, document.root) = (file.clone(), root.clone());
        }
        Some((self.work_trees.get_mut(&root?)?, file))
    }

    /// The innermost work tree that is served and holds `file`, and the file's path in it.
    pub fn holder<'a>(&self, file: &'a Path) -> Option<(&WorkTree, &'a str)> {
        let work_tree = file.ancestors().skip(1).find_map(|root| self.work_trees.get(root))?;
        Some((work_tree, file.strip_prefix(work_tree.root()).ok()?.to_str()?))
    }

    /// The buffers of a file: more than one if it is open through a link as well.
    pub fn buffers_of(&self, file: &Path) -> Vec<&Document> {
        self.documents.values().filter(|it| it.file == file).collect()
    }

    /// Stops serving the work trees that the editor has left, and returns their files with findings.
    pub fn drop_unused(&mut self) -> Vec<PathBuf> {
        let roots = || self.folders.values().chain(self.documents.values().map(|it| &it.root));
        let unused =
            self.work_trees.extract_if(.., |root, _| roots().flatten().all(|it| it != root));
        unused.flat_map(|(_, work_tree)| work_tree.files()).collect()
    }

    /// Starts to serve the work tree that holds `path`, and returns its root. This runs no git, so
    /// that a file outside any repository costs nothing.
    fn serve(&mut self, path: &Path) -> Option<PathBuf> {
        let real = without_links(path);
        let layout = Layout::guess(real.ancestors().find(|it| it.is_dir())?)?;
        // A commit message is no work, and the commit is being reviewed by its hook.
        if real.starts_with(&layout.common_dir) || !layout.git_dir.join("HEAD").exists() {
            return None;
        }
        let root = layout.root.clone();
        self.work_trees.entry(root.clone()).or_insert_with(|| {
            let spelling = path.ancestors().find(|it| without_links(it) == root).unwrap_or(&root);
            WorkTree::new(layout, spelling.to_owned())
        });
        Some(root)
    }
}

/// The file need not exist yet.
fn without_links(path: &Path) -> PathBuf {
    let resolved = path.canonicalize().ok();
    let by_folder = || Some(without_links(path.parent()?).join(path.file_name()?));
    resolved.or_else(by_folder).unwrap_or_else(|| path.to_owned())
}
