"""Thrift, by which dbt-databricks reaches any compute, and rabbet a cluster. The messages are the vendor's classes.

A cluster's path ends in its runtime's version. A result of several pages has to be polled for and fetched, one of `set`
comes in Thrift's own columns, and a statement that says `until cancelled` runs so long.
"""

import uuid
from dataclasses import dataclass
from typing import Any

from catalog import Column
from databricks.sql.thrift_api.TCLIService import TCLIService, ttypes
from storage import Result
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TTransport import TMemoryBuffer
from warehouse import Session
from workspace import CHUNK_ROWS, Workspace, as_table

OK = ttypes.TStatus(ttypes.TStatusCode.SUCCESS_STATUS)
State = ttypes.TOperationState


@dataclass
class Operation:
    session: Session
    result: Result
    state: int = State.FINISHED_STATE
    error: str | None = None
    is_columnar: bool = False
    fetched: int = 0

    def status(self) -> Any:
        return ttypes.TGetOperationStatusResp(OK, self.state, displayMessage=self.error)

    def metadata(self) -> Any:
        def described(place: int, column: Column) -> Any:
            name = column.type.partition("(")[0].partition("<")[0].replace("_ntz", "").replace("void", "null")
            schema = as_table(self.result).schema
            sizes = {it: getattr(schema.types[place], it) for it in ("precision", "scale") if name == "decimal"}
            qualifiers = ttypes.TTypeQualifiers({it: ttypes.TTypeQualifierValue(size) for it, size in sizes.items()})
            entry = ttypes.TPrimitiveTypeEntry(getattr(ttypes.TTypeId, f"{name.upper()}_TYPE"), qualifiers)
            return ttypes.TColumnDesc(column.name, ttypes.TTypeDesc([ttypes.TTypeEntry(entry)]), place)

        kinds = ttypes.TSparkRowSetType
        return ttypes.TGetResultSetMetadataResp(
            OK,
            ttypes.TTableSchema([described(*it) for it in enumerate(self.result.columns)]),
            resultFormat=kinds.COLUMN_BASED_SET if self.is_columnar else kinds.ARROW_BASED_SET,
            arrowSchema=as_table(self.result).schema.serialize().to_pybytes(),
        )

    def next_page(self) -> Any:
        table, page = as_table(self.result).slice(self.fetched, CHUNK_ROWS), ttypes.TRowSet(self.fetched, [])
        if self.is_columnar:
            cells = (ttypes.TStringColumn(column.to_pylist(), b"") for column in table.columns)
            page.columns = [ttypes.TColumn(stringVal=it) for it in cells]
        else:
            batches = table.combine_chunks().to_batches()
            page.arrowBatches = [ttypes.TSparkArrowBatch(it.serialize().to_pybytes(), len(it)) for it in batches]
        self.fetched += len(table)
        return ttypes.TFetchResultsResp(OK, self.fetched < len(self.result.rows), page)


class ThriftApi:
    """Its methods have the service's names."""

    def __init__(self, workspace: Workspace, operations: dict[bytes, Operation], path: str) -> None:
        self.workspace, self.operations = workspace, operations
        self.runtime = path.rpartition("/")[2] if "/protocolv1/" in path else None

    def answer(self, request: bytes) -> bytes:
        reply = TMemoryBuffer()
        TCLIService.Processor(self).process(TBinaryProtocol(TMemoryBuffer(request)), TBinaryProtocol(reply))
        return bytes(reply.getvalue())

    def OpenSession(self, request: Any) -> Any:
        place = request.initialNamespace
        session = self.workspace.open_session(place.catalogName, place.schemaName, self.runtime)
        handle = ttypes.TSessionHandle(ttypes.THandleIdentifier(session, b"secret"))
        return ttypes.TOpenSessionResp(OK, request.client_protocol_i64, handle, canUseMultipleCatalogs=True)

    def CloseSession(self, request: Any) -> Any:
        del self.workspace.sessions[request.sessionHandle.sessionId.guid]
        return ttypes.TCloseSessionResp(OK)

    def ExecuteStatement(self, request: Any) -> Any:
        return ttypes.TExecuteStatementResp(OK, *self.start(request, request.statement))

    def GetSchemas(self, request: Any) -> Any:
        pattern = f" like '{request.schemaName}'" if request.schemaName else ""
        return ttypes.TGetSchemasResp(OK, *self.start(request, f"show schemas in {request.catalogName}{pattern}"))

    def start(self, request: Any, sql: str) -> tuple[Any, Any]:
        name, session = uuid.uuid4().bytes, request.sessionHandle.sessionId.guid
        operation = Operation(self.workspace.sessions[session], Result([], []), is_columnar=" spark.databricks." in sql)
        try:
            operation.result = self.workspace.run(session, sql)
            operation.state = State.RUNNING_STATE if "until cancelled" in sql else operation.state
        except Exception as error:  # noqa: BLE001 - each failure is the answer to its statement
            operation.state, operation.error = State.ERROR_STATE, str(error)
        self.operations[name] = operation
        direct = ttypes.TSparkDirectResults(operation.status())
        if len(operation.result.rows) > CHUNK_ROWS:
            direct.operationStatus.operationState = State.PENDING_STATE
        elif operation.state == State.FINISHED_STATE:
            direct.resultSetMetadata, direct.resultSet = operation.metadata(), operation.next_page()
            direct.closeOperation = ttypes.TCloseOperationResp(OK)
            del self.operations[name]
        return ttypes.TOperationHandle(ttypes.THandleIdentifier(name, b"secret"), 0, hasResultSet=True), direct

    def operation(self, request: Any) -> Operation:
        return self.operations[request.operationHandle.operationId.guid]

    def GetOperationStatus(self, request: Any) -> Any:
        return self.operation(request).status()

    def GetResultSetMetadata(self, request: Any) -> Any:
        return self.operation(request).metadata()

    def FetchResults(self, request: Any) -> Any:
        return self.operation(request).next_page()

    def CancelOperation(self, request: Any) -> Any:
        self.operation(request).state = State.CANCELED_STATE
        self.workspace.record(self.operation(request).session, "cancel")
        return ttypes.TCancelOperationResp(OK)

    def CloseOperation(self, request: Any) -> Any:
        self.operations.pop(request.operationHandle.operationId.guid, None)
        return ttypes.TCloseOperationResp(OK)
