//! How each version of a file says which ports are the fields of a struct.

use super::header::Header;
use crate::{Port, Step, ensure};

/// A type is walked by recursion, so a file may not nest one without limit.
const MAX_TYPE_DEPTH: usize = 1024;

/// Gives the ports of a version 1 file their paths, and checks the types of any version.
pub fn read_paths<'a>(
    file: &[u8],
    ports: impl IntoIterator<Item = &'a mut Port>,
) -> Result<(), String> {
    let is_old = Header::parse(file).is_ok_and(|header| header.version() == 1);
    for port in ports {
        if is_old {
            port.path = parse_name(&port.name).unwrap_or_default();
        }
        ensure!(
            port.path.len() + port.shape.len() <= MAX_TYPE_DEPTH,
            "a type nests more than {MAX_TYPE_DEPTH} deep"
        );
        port.check_encoding()?;
    }
    Ok(())
}

/// Whether version 1 can hold a port.
pub(super) fn fits_version_1(port: &Port) -> bool {
    port.path.is_empty() && port.encoding.is_none() && parse_name(&port.name).is_none()
}

/// Version 1 had no paths, and spelt a field's in its name: `items[]{price}`.
fn parse_name(name: &str) -> Option<Vec<Step>> {
    let (whole, _) = name.split_once('{')?;
    let whole = whole.trim_end_matches("[]");
    let mut path = vec![Step::Name(whole.into())];
    for field in name[whole.len()..].strip_suffix('}')?.split('}') {
        let (arrays, field) = field.split_once('{')?;
        path.extend(arrays.matches("[]").map(|_| Step::Element));
        path.push(Step::Name(field.into()));
    }
    Some(path)
}
