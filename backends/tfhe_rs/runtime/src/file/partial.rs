//! A file under a temporary name, which even a killed process does not leave for good.
//!
//! The name follows from the target's, and the file is locked while its writer lives. So
//! the next write of that target finds it, and can tell that it has been abandoned.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

/// It is removed when dropped, unless it has been renamed.
pub(super) struct PartialFile {
    pub file: File,
    pub path: PathBuf,
}

impl PartialFile {
    pub fn create(target: &Path, mode: u32) -> io::Result<Self> {
        let name = Sha256::digest(target.file_name().unwrap_or_default().as_encoded_bytes());
        let mut options = OpenOptions::new();
        options.write(true).create_new(true).mode(mode);
        // Only writes of one target at the same time get past the first name.
        for attempt in 0u64.. {
            let path = target.with_file_name(format!(".scytale-{name:.8x}-{attempt}"));
            remove_if_abandoned(&path);
            let file = match options.open(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                opened => opened?,
            };
            // Where there are no locks, nothing is taken for abandoned either.
            let _ = file.lock();
            if is_at(&file, &path) {
                return Ok(Self { file, path });
            }
        }
        unreachable!("a folder has fewer files than there are numbers")
    }
}

impl Drop for PartialFile {
    fn drop(&mut self) {
        if is_at(&self.file, &self.path) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn remove_if_abandoned(path: &Path) {
    // Opening a pipe would wait for its other end.
    if fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_file())
        && let Ok(file) = OpenOptions::new().write(true).open(path)
        && file.try_lock().is_ok()
        && is_at(&file, path)
    {
        let _ = fs::remove_file(path);
    }
}

/// Whether `path` still names this file.
fn is_at(file: &File, path: &Path) -> bool {
    let identity = |metadata: fs::Metadata| (metadata.dev(), metadata.ino());
    let held = file.metadata().map(identity).ok();
    held.is_some() && held == fs::symlink_metadata(path).map(identity).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_write_removes_a_killed_one_and_spares_a_running_one() -> io::Result<()> {
        let folder = std::env::temp_dir().join(format!("scytale-partial-{}", std::process::id()));
        fs::create_dir_all(&folder)?;
        let (target, files) = (folder.join("key"), || {
            fs::read_dir(&folder).unwrap().count()
        });

        let first = PartialFile::create(&target, 0o600)?;
        let second = PartialFile::create(&target, 0o600)?;
        assert_eq!(files(), 2);
        drop(second);
        // A killed process loses its locks, and runs no destructor.
        first.file.unlock()?;
        std::mem::forget(first);
        drop(PartialFile::create(&target, 0o600)?);
        assert_eq!(files(), 0);
        fs::remove_dir(folder)
    }
}
