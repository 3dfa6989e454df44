//! A Postgres server of the tests' own, with TLS and a user for each way to sign in. It ends with the test process.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::thread::sleep;
use std::time::Duration;

use rabbet_test_support::open;
use rabbet_transport::{Connection, Result};
use rabbet_transport_postgres::PROTOCOL;
use serde_json::{Value, json};

use rabbet_test_support::Queries;

const NOBODY: u32 = 65534;

const SCRIPT: &str = r#"
set -e
for folder in /usr/lib/postgresql/*/bin; do PATH=$folder:$PATH; done
stop() { pg_ctl -D data -m immediate stop || true; rm -rf "$PWD"; }
trap stop EXIT
umask 077

eval "$CERTIFICATES"

initdb -D data -U admin -E UTF8 --locale C --no-sync
cat > data/pg_hba.conf <<END
local all all trust
hostssl all certified all cert
hostssl all encrypted all scram-sha-256
hostnossl all unencrypted all scram-sha-256
host all hashed all md5
host all clear all password
host all admin all scram-sha-256
END
cat >> data/postgresql.conf <<END
port = $PORT
unix_socket_directories = '$PWD'
fsync = off
timezone = 'UTC'
ssl = on
ssl_ca_file = '$PWD/root.crt'
ssl_cert_file = '$PWD/modern.crt'
ssl_key_file = '$PWD/modern.key'
END
pg_ctl -D data -l server.log start
psql -h "$PWD" -p "$PORT" -U admin postgres -v ON_ERROR_STOP=1 -c "
    alter user admin password 'pässword'; create user certified; create user encrypted password 'pässword';
    create user unencrypted password 'pässword'; create user clear password 'pässword';
    set password_encryption = md5; create user hashed password 'pässword'"
touch ready
read -r _
"#;

pub struct Server {
    pub folder: PathBuf,
    pub port: u16,
    /// The script waits on its input, which closes when this process ends.
    _script: Child,
}

pub static SERVER: LazyLock<Server> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap().keep();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut command = Command::new("sh");
    command.args(["-c", SCRIPT]).current_dir(&folder).env("PORT", port.to_string()).env("HOME", &folder);
    command.env("CERTIFICATES", include_str!("certificates.sh"));
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log.reopen().unwrap());
    // Postgres refuses to run as root.
    if fs::metadata(&folder).unwrap().uid() == 0 {
        chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        command.uid(NOBODY).gid(NOBODY);
    }
    let mut script = command.spawn().unwrap();
    while !folder.join("ready").exists() {
        let ended = script.try_wait().unwrap().is_some();
        assert!(!ended, "these tests need openssl and Postgres's initdb:\n{}", fs::read_to_string(&log).unwrap());
        sleep(Duration::from_millis(50));
    }
    Server { folder, port, _script: script }
});

impl Server {
    pub fn file(&self, name: &str) -> String {
        self.folder.join(name).display().to_string()
    }

    /// As the administrator, with a password and without TLS, unless `changes` say otherwise.
    pub fn connect(&self, changes: Value) -> Result<Box<dyn Connection>> {
        let mut slots = json!({
            "host": "127.0.0.1", "port": self.port, "user": "admin", "password": "pässword", "database": "postgres",
            "sslmode": "disable", "retries": 0,
        });
        slots.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        open(&PROTOCOL, slots).connect()
    }

    pub fn admin(&self) -> Box<dyn Connection> {
        self.connect(json!({"host": self.folder, "password": null})).unwrap()
    }

    /// Changes settings for the whole server, and waits until new connections have them.
    pub fn configure(&self, settings: &[(&str, &str)]) {
        let mut admin = self.admin();
        settings.iter().for_each(|(name, value)| admin.exec(&format!("alter system set {name} = '{value}'")));
        admin.exec("select pg_reload_conf()");
        while settings
            .iter()
            .any(|(name, value)| self.admin().cell(&format!("show {name}")) != rabbet_test_support::text(value))
        {
            sleep(Duration::from_millis(10));
        }
    }
}
