//! A client's two steps on whole values: encrypting arguments, and decrypting results.

use super::{Given, Value};
use crate::bundle::label;
use crate::{Bundle, ClientKey, Declaration, Encryptor, Error, Int, Interface, Part, Port, Result};

impl Interface {
    /// Encrypts secret arguments, all or some, each after its name. Of a record it takes
    /// the secret fields, and of a table only the rows in use.
    ///
    /// Also gives a warning, for the user, about each quantized real that was clipped.
    pub fn encrypt_values(
        &self,
        key: &dyn Encryptor,
        arguments: &[(&str, impl Given)],
    ) -> Result<(Bundle, Vec<String>)> {
        let ports = self.signature.client_ports();
        let declarations = Declaration::group(&ports);
        let (mut parts, mut warnings) = (Vec::new(), Vec::new());
        for (name, value) in arguments {
            let Some(declaration) = declarations.iter().find(|each| each.name == *name) else {
                let (program, name) = (&self.signature.name, label(name, &[]));
                let message = format!("{program} has no secret argument {name}");
                return Err(Error::Argument(message));
            };
            let (encoded, clipped) = declaration.ty.encode(name, value)?;
            warnings.extend(clipped);
            let mut rows = None;
            for (port, mut elements) in declaration.ports.iter().zip(encoded) {
                if !port.secret {
                    rows = usize::try_from(&elements[0]).ok();
                    continue;
                }
                if let Some(rows) = rows {
                    elements.truncate(rows * port.row_length());
                }
                let ints = (elements.into_iter()).map(|each| Int::from_signed(port.width, each));
                parts.push((port.name.as_str(), ints.collect::<Vec<_>>()));
            }
        }
        let parts = parts.iter().map(|(name, ints)| (*name, &[][..], &ints[..]));
        Ok((self.encrypt(key, &parts.collect::<Vec<_>>())?, warnings))
    }
}

impl Bundle {
    /// Each of its values, after its name. For `unsigned`, see [`Type::decode`](crate::Type).
    pub fn decrypt_values(&self, key: &ClientKey, unsigned: bool) -> Result<Vec<(String, Value)>> {
        let ports: Vec<Port> = self.parts().iter().map(Part::piece).collect();
        let bits = |int: Int| int.value(false);
        let mut elements = (key.decrypt_bundle(self)?.into_iter()).map(|x| x.into_iter().map(bits));
        let values = Declaration::group(&ports).into_iter().map(|each| {
            let mut own: Vec<_> = elements.by_ref().take(each.ports.len()).collect();
            let value = each.ty.decode(each.name, &mut own, unsigned)?;
            Ok((each.name.into(), value))
        });
        values.collect()
    }
}
