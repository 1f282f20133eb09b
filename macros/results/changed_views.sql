{#- Returns a `dbt.parent` record for each contracted view that this run did not build, if the run built something that
    the view reads. The view's rows have changed, so its earlier passes no longer count. -#}
{% macro _changed_views(builds) %}
  {% set views, changed, entries = {}, {}, [] %}
  {% for node in (graph.nodes.values() if builds else [])
       if node.config.materialized in ('view', 'ephemeral') and builds.get(node.unique_id) != 'success' %}
    {% for parent in node.depends_on.nodes %}{% do views.setdefault(parent, []).append(node) %}{% endfor %}
  {% endfor %}
  {% for id, status in builds.items() if id in views and id in graph.nodes
      and status in ('success', 'partial success') %}
    {% set below = views[id] | list %}
    {% for view in below if view.unique_id not in changed %}
      {% do changed.update({view.unique_id: id}) %}
      {% do below.extend(views.get(view.unique_id, [])) %}
    {% endfor %}
  {% endfor %}
  {% for id, parent in changed.items() if (graph.nodes[id].config.get('meta') or {}).get('odcs') %}
    {% set message = dbt_odcs._names_of(graph.nodes[parent])[-1] ~ ' was rebuilt, and this view reads it' %}
    {% set record = {'clause': 'dbt.parent', 'check': 'build', 'status': 'pass', 'message': message} %}
    {% do entries.append(dbt_odcs._outcome(graph.nodes[id], [record], 'dbt')) %}
  {% endfor %}
  {{ return(entries) }}
{% endmacro %}
