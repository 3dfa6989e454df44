select 1 as id -- fail once with {{ 403 if var('batch') == 1 else 501 }}
