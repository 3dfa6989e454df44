select 1 as id -- fail once with 400
