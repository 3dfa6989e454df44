//! Loads the driver manager at the first connection, and forwards odbc-api's calls to it.
//!
//! The functions here take the place of `libodbc`'s when rabbet is linked (see `build.rs`). A program exports none of
//! its symbols, so the manager and its drivers never see them. The linker names any that is missing from the list.

use std::env::consts;
use std::path::Path;
use std::sync::LazyLock;

use libloading::Library;
use odbc_api::sys::{
    self, CDataType, Char, CompletionType, ConnectionAttribute, Desc, DriverConnectOption, EnvironmentAttribute, HDbc,
    HEnv, HStmt, HWnd, Handle, HandleType, InfoType, Len, Nullability, Pointer, SqlDataType, SqlReturn,
    StatementAttribute, ULen,
};
use rabbet_transport::{Error, Result};

/// Names the driver manager's file, in place of any search.
const LIBRARY_VARIABLE: &str = "RABBET_ODBC_LIBRARY";

static MANAGER: LazyLock<Result<Manager>> = LazyLock::new(find);

/// Call this before odbc-api, which could only say that a call failed.
pub fn load() -> Result<()> {
    MANAGER.as_ref().map(drop).map_err(Clone::clone)
}

fn find() -> Result<Manager> {
    let (usual_files, install): (&[&str], _) = match consts::OS {
        "macos" => (&["/opt/homebrew/lib/libodbc.2.dylib", "/usr/local/lib/libodbc.2.dylib"], "brew install unixodbc"),
        _ => (&["libodbc.so.2", "libodbc.so.1", "libodbc.so"], "install unixODBC (`apt-get install unixodbc`)"),
    };
    let unusable = |reason: String| {
        Error::config(format!("no ODBC driver manager can be loaded: {reason}"))
            .hint(format!("{install}, or name its library in {LIBRARY_VARIABLE}"))
    };
    let files = match rabbet_report::environment().path(LIBRARY_VARIABLE) {
        Some(file) => vec![file],
        None => usual_files.iter().map(Path::new).collect(),
    };
    // SAFETY: the user chose this file, or it is the system's driver manager.
    let Some(library) = files.iter().find_map(|file| unsafe { Library::new(file.as_os_str()) }.ok()) else {
        let tried: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        return Err(unusable(format!("tried {}", tried.join(", "))));
    };
    Manager::look_up(library).map_err(|function| unusable(format!("the library lacks `{function}`")))
}

macro_rules! forward {
    ($($function:ident($($argument:ident: $kind:ty),*);)*) => {
        #[expect(non_snake_case, reason = "ODBC's own names")]
        struct Manager {
            $($function: unsafe extern "system" fn($($kind),*) -> SqlReturn,)*
            _library: Library,
        }

        impl Manager {
            /// The error is the name of a missing function.
            fn look_up(library: Library) -> Result<Self, &'static str> {
                Ok(Self {
                    // SAFETY: each signature is the one in odbc-sys, and the library lives as long as the pointers.
                    $($function: *unsafe { library.get(stringify!($function)) }.map_err(|_| stringify!($function))?,)*
                    _library: library,
                })
            }
        }

        $(
            const _: unsafe extern "system" fn($($kind),*) -> SqlReturn = sys::$function;

            #[unsafe(no_mangle)]
            unsafe extern "system" fn $function($($argument: $kind),*) -> SqlReturn {
                // SAFETY: the caller keeps ODBC's rules for this function.
                MANAGER.as_ref().map_or(SqlReturn::ERROR, |manager| unsafe { (manager.$function)($($argument),*) })
            }
        )*
    };
}

forward! {
    SQLAllocHandle(kind: HandleType, parent: Handle, handle: *mut Handle);
    SQLCancel(statement: HStmt);
    SQLColAttribute(
        statement: HStmt, column: u16, field: Desc, text: Pointer, capacity: i16, length: *mut i16, number: *mut Len
    );
    SQLDescribeCol(
        statement: HStmt, column: u16, name: *mut Char, capacity: i16, length: *mut i16, kind: *mut SqlDataType,
        size: *mut ULen, scale: *mut i16, nullability: *mut Nullability
    );
    SQLDisconnect(connection: HDbc);
    SQLDriverConnect(
        connection: HDbc, window: HWnd, text: *const Char, length: i16, completed: *mut Char, capacity: i16,
        completed_length: *mut i16, prompt: DriverConnectOption
    );
    SQLEndTran(kind: HandleType, handle: Handle, completion: CompletionType);
    SQLExecDirect(statement: HStmt, sql: *const Char, length: i32);
    SQLFetch(statement: HStmt);
    SQLFreeHandle(kind: HandleType, handle: Handle);
    SQLGetData(statement: HStmt, column: u16, kind: CDataType, value: Pointer, capacity: Len, length: *mut Len);
    SQLGetDiagRec(
        kind: HandleType, handle: Handle, record: i16, state: *mut Char, native_code: *mut i32, message: *mut Char,
        capacity: i16, length: *mut i16
    );
    SQLGetInfo(connection: HDbc, field: InfoType, value: Pointer, capacity: i16, length: *mut i16);
    SQLMoreResults(statement: HStmt);
    SQLNumResultCols(statement: HStmt, count: *mut i16);
    SQLRowCount(statement: HStmt, count: *mut Len);
    SQLSetConnectAttr(connection: HDbc, attribute: ConnectionAttribute, value: Pointer, length: i32);
    SQLSetEnvAttr(environment: HEnv, attribute: EnvironmentAttribute, value: Pointer, length: i32);
    SQLSetStmtAttr(statement: HStmt, attribute: StatementAttribute, value: Pointer, length: i32);
}
