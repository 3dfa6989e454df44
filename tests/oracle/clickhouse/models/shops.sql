{{ config(
  materialized='dictionary', fields=[('id', 'UInt64'), ('shop', 'String')], primary_key='id', layout='FLAT()', lifetime='1',
) }}
select id, shop from {{ ref('keyed') }}
