{{ config(
  materialized='dictionary', fields=[('id', 'UInt64'), ('shop', 'String')], primary_key='id', layout='FLAT()', lifetime='1',
  connection_overrides={'password': ''},
) }}
select id, shop from {{ ref('keyed') }}
