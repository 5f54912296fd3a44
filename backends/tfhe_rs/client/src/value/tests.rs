use super::*;
use crate::{Declaration, Encoding, Port, Step, Type};

fn round_trip(ty: &Type, text: &str) -> Result<String, String> {
    let run = || {
        let (ports, _) = ty.encode("x", &&Json::parse(text)?)?;
        let mut ports: Vec<_> = ports.into_iter().map(Vec::into_iter).collect();
        ty.decode("x", &mut ports, false)
    };
    (run().map(|value| value.to_json())).map_err(|error| error.to_string())
}

/// `Sale{item: str<4>, day: date}[up to 2]`.
fn sales() -> Type {
    let port = |field: Option<&str>, width, shape: &[usize], encoding| {
        let mut port = Port::new("", width, Signedness::Unsigned, shape, true);
        port.path.push(Step::Name("x".into()));
        if let Some(field) = field {
            port.path.extend([Step::Element, Step::Name(field.into())]);
            port.records.push("Sale".into());
        }
        port.encoding = Some(encoding);
        port
    };
    let ports = [
        port(None, 8, &[], Encoding::Rows),
        port(Some("item"), 8, &[2, 5], Encoding::Text { capacity: 4 }),
        port(Some("day"), 24, &[2], Encoding::Date),
    ];
    Declaration::group(&ports).remove(0).ty
}

#[test]
fn json_comes_back_in_its_plainest_form() {
    let fixed = Type::Fixed(8, Signedness::Signed, 2);
    let wide = Type::Integer(128, Signedness::Unsigned);
    let most = u128::MAX.to_string();
    let row = r#"[{"item": "été", "day": "2024-02-29"}]"#.replace("été", "té");
    let cases = [
        (&wide, &most[..], &most[..]),
        (&wide, r#""0x10""#, "16"),
        (&fixed, "0.125", "0.25"),
        (&fixed, "-0.125", "0.0"),
        (&fixed, "-0.12500000000000000000001", "-0.25"),
        (&Type::Float(16), "0.1", "0.1"),
        (&Type::Float(32), "-0", "-0.0"),
        (&Type::Float(32), r#""-Infinity""#, r#""-inf""#),
        (&Type::Bytes(2), "[0, 255]", r#"{"hex": "00ff"}"#),
        (&Type::Bytes(2), r#"{"hex": "6869"}"#, r#""hi""#),
        (&sales(), "[]", "[]"),
        (&sales(), r#"[["té", "2024-02-29T00:00:00"]]"#, &row),
        (
            &sales(),
            r#"[{"Day": "2024-02-29", "item": "té", "n": 1}]"#,
            &row,
        ),
    ];
    for (ty, given, expected) in cases {
        assert_eq!(round_trip(ty, given).as_deref(), Ok(expected));
    }
}

#[test]
fn errors_name_the_field() {
    let deep = "[".repeat(200) + &"]".repeat(200);
    let cases = [
        (
            r#"[["abcde", "2024-01-01"]]"#,
            "too long for argument x[0].item",
        ),
        (r#"[["a", "2023-02-29"]]"#, "x[0].day must be a date"),
        (r#"[["a", "01/02/2023"]]"#, "x[0].day must be a date"),
        (r#"[{"item": "a"}]"#, "no value for argument x[0].day"),
        (r#"[{"item": "a", "item": "b"}]"#, "given twice"),
        ("[1, 2, 3]", "a list of up to 2 rows, not a list of 3"),
        (&deep, "nested too deeply"),
    ];
    for (given, expected) in cases {
        let error = round_trip(&sales(), given).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn every_half_is_read_back_from_its_decimal() {
    for bits in (0..0x7c00).chain(0x8000..0xfc00) {
        let text = Value::Float(float_from_bits(bits, 16), 16).to_json();
        assert_eq!(float_bits(text.parse().unwrap(), 16), Some(bits), "{text}");
    }
}
