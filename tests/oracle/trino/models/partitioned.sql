{{ config(materialized='table', on_table_exists='replace', file_format='ORC', properties={'partitioning': "array['shop']"}) }}
{{ batch() }}
