//! The operations, each a few calls of the client crate.

use scytale_client::{
    Bundle, ClientKey, Declaration, Encode, Encryptor, Error, ErrorClass, FileBytes, FileKind,
    Interface, Json, KeyIdentity, Parameters, Part, Port, PublicKey, Result,
};
use serde_json::{Value, json};

/// `operands` start with the operation's name. An error is JSON.
pub fn perform(operands: &[&[u8]]) -> Result<FileBytes, String> {
    dispatch(operands).map_err(|error| describe_error(&error).to_string())
}

fn dispatch(operands: &[&[u8]]) -> Result<FileBytes> {
    match *operands {
        [b"generate", set] => ClientKey::generate(&Parameters::from_json(text(set)?)?)?.to_bytes(),
        [b"server_key", key] => ClientKey::from_bytes(key)?.server_key().to_bytes(),
        [b"public_key", key] => ClientKey::from_bytes(key)?.public_key()?.to_bytes(),
        [b"credential", key, host] => {
            Ok(reply(ClientKey::from_bytes(key)?.credential(text(host)?)?))
        }
        [b"describe_client_key", key] => describe_key(ClientKey::from_bytes(key)?.identity()),
        [b"describe_public_key", key] => describe_key(PublicKey::from_bytes(key)?.identity()),
        [b"describe_signature", file] => describe_signature(&Interface::from_bytes(file)?),
        [b"encrypt", key, file, ref pairs @ ..] => match FileKind::of(key) {
            Some(FileKind::PublicKey) => encrypt(&PublicKey::from_bytes(key)?, file, pairs),
            _ => encrypt(&ClientKey::from_bytes(key)?, file, pairs),
        },
        [b"decrypt", key, file] => {
            decrypt(&ClientKey::from_bytes(key)?, &Bundle::from_bytes(file)?)
        }
        _ => Err(Error::Backend("there is no such operation".into())),
    }
}

/// `pairs` alternate between an argument's name and its value in JSON. The reply is a line
/// with the warnings, in JSON, and then the ciphertext file.
fn encrypt(key: &dyn Encryptor, signature: &[u8], pairs: &[&[u8]]) -> Result<FileBytes> {
    let parse =
        |[name, value]: &[&[u8]; 2]| Ok((text(name)?.to_owned(), Json::parse(text(value)?)?));
    let pairs = pairs.as_chunks().0.iter().map(parse);
    let pairs = pairs.collect::<Result<Vec<_>>>()?;
    let arguments: Vec<_> = pairs.iter().map(|(name, json)| (&name[..], json)).collect();
    let interface = Interface::from_bytes(signature)?;
    let (bundle, warnings) = interface.encrypt_values(key, &arguments)?;
    let mut lines = reply(format!("{}\n", json!(warnings)));
    lines.extend_from_slice(&bundle.to_bytes()?);
    Ok(lines)
}

/// Each value's JSON goes as a string, since JavaScript's parser would round its numbers.
fn decrypt(key: &ClientKey, bundle: &Bundle) -> Result<FileBytes> {
    let values = bundle.decrypt_values(key, false)?;
    let ports: Vec<_> = bundle.parts().iter().map(Part::piece).collect();
    let typed = Declaration::group(&ports).into_iter().zip(values);
    let typed =
        typed.map(|(each, (_, value))| json!({"type": each.ty.to_json(), "json": value.to_json()}));
    Ok(reply(typed.collect::<Value>()))
}

fn describe_signature(interface: &Interface) -> Result<FileBytes> {
    let declare = |ports: &[Port]| -> Value {
        let each = Declaration::group(ports).into_iter();
        each.map(|each| json!({"name": each.name, "type": each.ty.to_json()}))
            .collect()
    };
    let signature = &interface.signature;
    let all = Declaration::group(&signature.arguments).into_iter();
    let public = all.filter(|each| each.ports.iter().all(|port| !port.secret));
    Ok(reply(json!({
        "name": signature.name,
        "arguments": declare(&signature.client_ports()),
        "serverArguments": public.map(|each| each.name).collect::<Value>(),
        "results": declare(&signature.results),
        "parameters": describe_parameters(&interface.parameters)?,
    })))
}

fn describe_key(identity: &KeyIdentity) -> Result<FileBytes> {
    let parameters = describe_parameters(identity.parameters())?;
    Ok(reply(
        json!({"id": hex(&identity.id()), "parameters": parameters}),
    ))
}

/// Every key and signature passes through here before it is used, so none is on a weak set.
fn describe_parameters(set: &Parameters) -> Result<Value> {
    set.check_security()?;
    Ok(json!({"name": set.name(), "hash": hex(&set.content_hash()), "json": set.to_json()}))
}

fn describe_error(error: &Error) -> Value {
    let code = match error.class() {
        ErrorClass::BadInput => "bad_input",
        ErrorClass::WrongKey => "wrong_key",
        ErrorClass::DamagedFile => "damaged_file",
        _ => "internal",
    };
    match error {
        Error::Check(check) => json!({"message": error.to_string(), "kind": check.kind.name()}),
        _ => json!({"message": error.to_string(), "code": code}),
    }
}

fn text(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|error| Error::Argument(error.to_string()))
}

fn reply(text: impl ToString) -> FileBytes {
    text.to_string().into_bytes().into()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
