{#
  Locks a relation, all that depends on it, and the other inputs of those views: everything that a swap will touch.

  Readers and other swaps want the same locks in other orders. So this waits for one lock while it holds none, and
  tries the rest only briefly. If one is busy it lets go of all, and waits for that one. No deadlock can come of it.
#}
{% macro postgres_lock_with_dependents_sql(relation, column=none) %}
  {% set block %}
declare
  own_limit text := current_setting('lock_timeout');
  patience_ms int := 5;
  step text := 'select';
  steps text[];
  taken text[];
  is_waiting boolean;
begin
  for attempt in 1 .. 10000 loop
    begin
      is_waiting := true;
      execute step;
      is_waiting := false;
      perform set_config('lock_timeout', patience_ms::text, true);
      taken := '{}';
      {#- Until they are locked, more can come. #}
      loop
        steps := array(
          select lock from (
            {#- `lock table` on a view would lock its tables as hard. A move to the same schema locks just the view. #}
            select max(o.depth), case when c.relkind in ('v', 'm')
              then format('alter table %1$I.%2$I set schema %1$I; select pg_get_viewdef(%3$s::oid)', n.nspname, c.relname, c.oid)
              else format('lock table %I.%I in access exclusive mode /* %s */', n.nspname, c.relname, c.oid) end
            from (
              select to_regclass({{ rabbet_literal(relation) }})::oid, 0
              union all
              select home, depth from ({{ postgres_dependents('to_regclass(%s)' % rabbet_literal(relation), column) }}) dependents
            ) o (home, depth)
            join pg_class c on c.oid = o.home join pg_namespace n on n.oid = c.relnamespace
            where pg_has_role(c.relowner, 'usage') and has_schema_privilege(n.oid, 'usage') and c.relpersistence <> 't'
              and c.relkind <> 'f' and (c.relkind in ('r', 'p') or has_schema_privilege(n.oid, 'create'))
            group by 2
          ) locks (depth, lock)
          where lock <> all(taken) order by depth desc, lock
        );
        exit when cardinality(steps) = 0;
        foreach step in array steps loop execute step; end loop;
        taken := taken || steps;
      end loop;
      perform set_config('lock_timeout', own_limit, true);
      {{- postgres_note_subtransaction() }}
      return;
    exception
      when lock_not_available or deadlock_detected then
        if is_waiting then raise; end if;
        patience_ms := least(2 * patience_ms, 500);
      when undefined_table then step := 'select';
    end;
  end loop;
  raise exception 'the objects on % could not be locked', {{ rabbet_literal(relation) }};
end
  {% endset %}
  {% do return('do ' ~ rabbet_literal(block)) %}
{% endmacro %}

{# For the end of a block that has an `exception` clause. Proof must be able to tell its commit from a stranger's. #}
{% macro postgres_note_subtransaction() %}
  {%- if rabbet_witness %}
      perform set_config('rabbet.subtransactions', concat_ws(' ', current_setting('rabbet.subtransactions', true), (
        select string_agg(transactionid::text, ' ') from pg_locks
        where pid = pg_backend_pid() and locktype = 'transactionid' and mode = 'ExclusiveLock' and granted
      )), true);
  {%- endif %}
{%- endmacro %}
