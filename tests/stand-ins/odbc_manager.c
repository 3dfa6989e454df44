/* A stand-in for an ODBC driver manager and a badly behaved driver. Name it in RABBET_ODBC_LIBRARY.
 *
 * It writes each connection string to the file that ODBC_LOG names. Every statement gives one row with one cell, and
 * reading that cell gives a return code that ODBC does not have. No handle can be closed. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SUCCESS = 0, ERROR = -1, NO_DATA = 100, NO_SUCH_CODE = 77 };

typedef void *Handle;

#define ALWAYS(function, code) \
    int16_t function(void) { return code; }

ALWAYS(SQLCancel, SUCCESS)
ALWAYS(SQLColAttribute, SUCCESS)
ALWAYS(SQLDescribeCol, SUCCESS)
ALWAYS(SQLDisconnect, ERROR)
ALWAYS(SQLEndTran, ERROR)
ALWAYS(SQLExecDirect, SUCCESS)
ALWAYS(SQLFreeHandle, ERROR)
ALWAYS(SQLGetData, NO_SUCH_CODE)
ALWAYS(SQLGetDiagRec, NO_DATA)
ALWAYS(SQLGetInfo, SUCCESS)
ALWAYS(SQLMoreResults, NO_DATA)
ALWAYS(SQLRowCount, SUCCESS)
ALWAYS(SQLSetConnectAttr, SUCCESS)
ALWAYS(SQLSetEnvAttr, SUCCESS)
ALWAYS(SQLSetStmtAttr, SUCCESS)

/* A handle counts the rows that it has given. */
int16_t SQLAllocHandle(int16_t kind, Handle parent, Handle *handle) {
    *handle = calloc(1, sizeof(int));
    return SUCCESS;
}

int16_t SQLFetch(int *rows) {
    return ++*rows == 1 ? SUCCESS : NO_DATA;
}

int16_t SQLNumResultCols(Handle statement, int16_t *count) {
    *count = 1;
    return SUCCESS;
}

int16_t SQLDriverConnect(Handle connection, Handle window, const char *text, int16_t length) {
    FILE *log = fopen(getenv("ODBC_LOG"), "w");
    fwrite(text, 1, length, log);
    fclose(log);
    return SUCCESS;
}
