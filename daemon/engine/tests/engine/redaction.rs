//! What is a secret, and what only looks like one.

use fuse_engine::redaction::redact;

#[test]
fn a_value_is_redacted_where_its_name_or_place_shows_it_to_be_secret() {
    for (path, text) in [
        ("a.cs", r#"Connect("Server=db;User Id=sa;Password=«pa ss»;Pooling=true");"#),
        ("a.cs", r#"Connect("Server=db; Pwd = «hunter2»");"#),
        ("a.cs", r#"Connect("Password=«hunter2»;Server=db");"#),
        ("a.cs", r#"const string AdminPassword = "«Pass@word1»";"#),
        ("a.cs", r#"public string ClientSecret { get; set; } = "«swordfish»";"#),
        ("a.cs", r#"new Uri("amqp://guest:«s3cret»@localhost");"#),
        ("a.json", r#"{"Smtp": {"Password": "«correct horse battery»", "User": "me"}}"#),
        ("a.cs", r#"string ApiKey => Environment.GetEnvironmentVariable("K") ?? "«fallback66»";"#),
        ("a.cs", r#"Use(settings["Smtp:Password"] ?? "«fallback66»");"#),
        ("a.cs", r#"new NetworkCredential("bob", "«hunter2»")"#),
        ("a.json", r#"{"Smtp": {"Pass": "«hunter2»"}}"#),
        ("a.json", r#"{"Jwt": {"Key": "«this is my secret key»", "Issuer": "me"}}"#),
        ("a.json", r#"{"Maps": {"Zoom": 3, "Key": "«a plain phrase»"}}"#),
        ("a.json", r#"{"Jwt:Key": "«a plain phrase»"}"#),
        ("a.yml", "jwt:\n  issuer: me\n  key: «a plain phrase»\n"),
        ("a.xml", "<Jwt><Key>«a plain phrase»</Key></Jwt>"),
        ("a.cs", r#"new JwtOptions { Key = "«a plain phrase»" }"#),
        ("a.cs", r#"new SymmetricSecurityKey(Encoding.UTF8.GetBytes("«a plain phrase»"))"#),
        ("a.config", r#"<add key="ApiKey" value="«abc123»" />"#),
        ("a.xml", "<Password>«abc123»</Password>"),
        ("a.yml", "environment:\r\n  - SA_PASSWORD=«Pass@word»\r\n  - B=1"),
        ("a.yml", "db:\n  password: «letmein» # local"),
        (".env", "ACCESS_TOKEN=«a1b2c3d4e5f6g7»"),
    ] {
        let (before, rest) = text.split_once('«').unwrap();
        let redacted = redact(&text.replace(['«', '»'], ""), path).into_owned();
        let after = rest.split_once('»').unwrap().1;
        let marker = redacted.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        assert!(matches!(marker, Some("[REDACTED:password]" | "[REDACTED:secret]")), "{redacted}");
    }
}

#[test]
fn ordinary_code_is_left_alone() {
    for text in [
        "user = name; password = other.Password;",
        r#"Connect($"Server=db;Password={password};");"#,
        r#"{"Password": "${DB_PASSWORD}", "Token": "", "LabelPassword": "Enter your password"}"#,
        r#"{"Tags": [{"Key": "colour"}], "Pair": {"Key": "colour", "Value": "red"}} <Security x:Key="Padlock" />"#,
        r#"const string Password = "Password"; var token = "identifier";"#,
        r#""ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/""#,
        r#""6f9619ff-8b86-d011-b42d-00c04fc964ff", "AddUserProfileImageColumn20240101", "api/v1/Orders/GetByCustomerId""#,
        r#"StartsWith("-----BEGIN RSA PRIVATE KEY-----") && EndsWith("-----END RSA PRIVATE KEY-----")"#,
    ] {
        assert_eq!(redact(text, "a.cs"), text);
    }
}

#[test]
fn nearly_every_random_key_is_redacted() {
    let mut random = fastrand::Rng::with_seed(3);
    for (alphabet, length) in [
        ("0123456789abcdef", 32),
        ("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 32),
        ("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", 44),
    ] {
        let literal = |_| {
            format!(
                "Use(\"{}\");",
                (0..length).map(|_| alphabet.as_bytes()[random.usize(..alphabet.len())] as char).collect::<String>()
            )
        };
        let missed: Vec<_> = (0..1_000).map(literal).filter(|text| redact(text, "a.cs") == *text).collect();
        assert!(missed.len() <= 25, "{} such as {}", missed.len(), missed[0]);
    }
}
