select dummy from {{ source('raw', 'one') }}
