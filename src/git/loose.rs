//! Blobs read straight from their loose files. What was just staged is always stored so, and asking
//! git for it takes several times as long. Whatever is not plainly a whole blob is left to git.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use zlib_rs::{Inflate, InflateFlush, Status};

use super::{Blob, Oid, Repo};

/// Git tells the size of a larger one without reading it all.
const LARGEST_FILE: u64 = 1 << 20;
/// More than `blob SIZE\0` takes.
const HEADER: usize = 32;

impl Repo {
    pub(super) fn loose_blob(&self, id: &Oid, limit: u64) -> Option<Blob> {
        let (folder, name) = id.as_str().split_at_checked(2)?;
        let open = |objects: &Path| File::open(objects.join(folder).join(name)).ok();
        let private = self.object_store.iter().find(|(name, _)| *name == "GIT_OBJECT_DIRECTORY");
        let private = private.and_then(|(_, objects)| open(objects.as_ref()));
        let mut file = private.or_else(|| open(&self.common_dir().join("objects")))?;
        let length = file.metadata().ok().map(|it| it.len()).filter(|it| *it <= LARGEST_FILE)?;
        let mut stored = vec![0; usize::try_from(length).ok()?];
        file.read_exact(&mut stored).ok()?;
        inflate(&stored, limit)
    }
}

fn inflate(stored: &[u8], limit: u64) -> Option<Blob> {
    let (mut stream, mut head) = (Inflate::new(true, 15), [0; HEADER]);
    let mut status = stream.decompress(stored, &mut head, InflateFlush::NoFlush).ok()?;
    let head = head.get(..usize::try_from(stream.total_out()).ok()?)?.strip_prefix(b"blob ")?;
    let (size, start) = head.split_at(memchr::memchr(0, head)?);
    let size: u64 = str::from_utf8(size).ok()?.parse().ok()?;
    if size > limit {
        return Some(Blob::TooLarge(size));
    }
    // Deflate shrinks nothing further, so a larger size is damage and not worth the memory.
    let size = usize::try_from(size).ok().filter(|it| *it <= stored.len() * 1032)?;
    let (start, before) = (&start[1..], stream.total_out());
    let mut bytes = vec![0; size];
    let (filled, rest) = bytes.split_at_mut_checked(start.len())?;
    filled.copy_from_slice(start);
    if status != Status::StreamEnd {
        let unread = stored.get(usize::try_from(stream.total_in()).ok()?..)?;
        status = stream.decompress(unread, rest, InflateFlush::Finish).ok()?;
    }
    let is_whole = status == Status::StreamEnd && stream.total_out() - before == rest.len() as u64;
    is_whole.then_some(Blob::Bytes(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::Run;

    #[test]
    fn a_loose_blob_is_read_whole_or_left_to_git() {
        let folder = tempfile::tempdir().unwrap();
        let git = |arguments: &[&str]| {
            let run = Run::program("git", arguments.iter().copied(), folder.path());
            assert!(run.finish().unwrap().succeeded());
        };
        git(&["init", "-q"]);
        let repo = Repo::open(folder.path()).unwrap();
        for size in [0, 1, 23, 24, 25, 26, 100, 300_000_u32] {
            let content: Vec<u8> =
                (0..size).map(|at| (at % 251 + at / 999).to_le_bytes()[0]).collect();
            std::fs::write(folder.path().join("file"), &content).unwrap();
            git(&["add", "file"]);
            let tree = repo.staged_tree().unwrap();
            let id = repo.resolve(&format!("{tree}:file")).unwrap().unwrap();
            let size = u64::from(size);
            assert!(matches!(repo.loose_blob(&id, size), Some(Blob::Bytes(it)) if it == content));
            assert!(repo.loose_blob(&tree, u64::MAX).is_none());
            if let Some(less) = size.checked_sub(1) {
                assert!(
                    matches!(repo.loose_blob(&id, less), Some(Blob::TooLarge(it)) if it == size)
                );
            }
            let (first, rest) = id.as_str().split_at(2);
            let path = repo.common_dir().join("objects").join(first).join(rest);
            let mut stored = std::fs::read(path).unwrap();
            assert!(inflate(&stored[..stored.len() - 1], size).is_none());
            *stored.last_mut().unwrap() ^= 1;
            assert!(inflate(&stored, size).is_none());
        }
    }
}
