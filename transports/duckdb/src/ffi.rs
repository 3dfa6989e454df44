//! The part of DuckDB's C API that is used, and ownership of what it hands out.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr;

use libloading::Library;

use rabbet_transport::{Error, Result};

/// Any of the API's opaque pointers.
pub type Handle = *mut c_void;
pub type Text = *const c_char;
/// `duckdb_state`.
pub type State = u32;
pub const SUCCESS: State = 0;

/// `duckdb_result`, whose fields are the library's own.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RawResult([u64; 3], [usize; 3]);

macro_rules! api {
    ($($name:ident($($argument:ty),*) $(-> $returned:ty)?;)*) => {
        /// Each field is the function `duckdb_<field>`.
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $returned)?,)*
            _library: Library,
        }

        impl Api {
            /// Fails with the name of a function that the library lacks.
            ///
            /// # Safety
            /// The library must be DuckDB's.
            pub unsafe fn bind(library: Library) -> Result<Self, &'static str> {
                Ok(Self {
                    $($name: {
                        let symbol = concat!("duckdb_", stringify!($name));
                        *unsafe { library.get(symbol) }.map_err(|_| symbol)?
                    },)*
                    _library: library,
                })
            }
        }
    };
}

api! {
    library_version() -> Text;
    free(*mut c_void);

    create_config(*mut Handle) -> State;
    set_config(Handle, Text, Text) -> State;
    destroy_config(*mut Handle);
    create_instance_cache() -> Handle;
    get_or_create_from_cache(Handle, Text, *mut Handle, Handle, *mut *mut c_char) -> State;
    close(*mut Handle);
    connect(Handle, *mut Handle) -> State;
    disconnect(*mut Handle);
    interrupt(Handle);

    query(Handle, Text, *mut RawResult) -> State;
    extract_statements(Handle, Text, *mut Handle) -> u64;
    extract_statements_error(Handle) -> Text;
    destroy_extracted(*mut Handle);
    prepare_extracted_statement(Handle, Handle, u64, *mut Handle) -> State;
    prepare_error(Handle) -> Text;
    prepared_statement_type(Handle) -> u32;
    destroy_prepare(*mut Handle);
    execute_prepared(Handle, *mut RawResult) -> State;
    execute_prepared_streaming(Handle, *mut RawResult) -> State;

    result_error(*mut RawResult) -> Text;
    result_return_type(RawResult) -> u32;
    rows_changed(*mut RawResult) -> u64;
    column_count(*mut RawResult) -> u64;
    column_name(*mut RawResult, u64) -> Text;
    column_logical_type(*mut RawResult, u64) -> Handle;
    fetch_chunk(RawResult) -> Handle;
    destroy_result(*mut RawResult);

    data_chunk_get_size(Handle) -> u64;
    data_chunk_get_vector(Handle, u64) -> Handle;
    destroy_data_chunk(*mut Handle);
    vector_get_data(Handle) -> *const c_void;
    vector_get_validity(Handle) -> *const u64;
    list_vector_get_child(Handle) -> Handle;
    array_vector_get_child(Handle) -> Handle;
    struct_vector_get_child(Handle, u64) -> Handle;

    create_logical_type(u32) -> Handle;
    destroy_logical_type(*mut Handle);
    get_type_id(Handle) -> u32;
    logical_type_get_alias(Handle) -> *mut c_char;
    decimal_width(Handle) -> u8;
    decimal_scale(Handle) -> u8;
    decimal_internal_type(Handle) -> u32;
    enum_internal_type(Handle) -> u32;
    enum_dictionary_size(Handle) -> u32;
    enum_dictionary_value(Handle, u64) -> *mut c_char;
    list_type_child_type(Handle) -> Handle;
    array_type_child_type(Handle) -> Handle;
    array_type_array_size(Handle) -> u64;
    map_type_key_type(Handle) -> Handle;
    map_type_value_type(Handle) -> Handle;
    struct_type_child_count(Handle) -> u64;
    struct_type_child_name(Handle, u64) -> *mut c_char;
    struct_type_child_type(Handle, u64) -> Handle;

    appender_create_query(Handle, Text, u64, *mut Handle, Text, *mut Text, *mut Handle) -> State;
    append_varchar_length(Handle, Text, u64) -> State;
    append_null(Handle) -> State;
    appender_end_row(Handle) -> State;
    appender_flush(Handle) -> State;
    appender_clear(Handle) -> State;
    appender_error(Handle) -> Text;
    appender_destroy(*mut Handle);
}

impl Api {
    /// Such as `2.0.0`.
    pub fn version(&self) -> String {
        // SAFETY: the version is a static string.
        unsafe { copy_text((self.library_version)()) }.unwrap_or_default().trim_start_matches('v').to_owned()
    }

    /// Copies and frees a string that the caller was given to free.
    ///
    /// # Safety
    /// `text` is null or such a string.
    pub unsafe fn take_text(&self, text: *mut c_char) -> Option<String> {
        unsafe {
            let copy = copy_text(text);
            (self.free)(text.cast());
            copy
        }
    }
}

/// # Safety
/// `text` is null or a live C string.
pub unsafe fn copy_text(text: Text) -> Option<String> {
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

pub fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::statement("DuckDB cannot be sent a text that holds a NUL character"))
}

/// A handle, destroyed on drop.
pub struct Owned {
    pub handle: Handle,
    destroy: unsafe extern "C" fn(*mut Handle),
}

// SAFETY: DuckDB's objects are tied to no thread. Those that are shared here, a database and a connection that is
// being interrupted, lock themselves.
unsafe impl Send for Owned {}
unsafe impl Sync for Owned {}

impl Owned {
    /// # Safety
    /// `destroy` must be the destructor of this handle, and of any that is later written over a null one.
    pub unsafe fn new(handle: Handle, destroy: unsafe extern "C" fn(*mut Handle)) -> Self {
        Self { handle, destroy }
    }

    /// For a function to fill in.
    ///
    /// # Safety
    /// As for [`Self::new`].
    pub unsafe fn empty(destroy: unsafe extern "C" fn(*mut Handle)) -> Self {
        Self { handle: ptr::null_mut(), destroy }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        if !self.handle.is_null() {
            // SAFETY: promised at construction.
            unsafe { (self.destroy)(&mut self.handle) }
        }
    }
}
