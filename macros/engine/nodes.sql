{#- The model or source that a test node is about. Here `model` is the running test. -#}
{% macro _tested_node(test=none) %}
  {% set test = test or model %}
  {% do return(graph.nodes[test.attached_node] if test.attached_node else dbt_odcs._node_of_unattached(test)) %}
{% endmacro %}


{#- Finds the node of a source's test or an expectation's test. The latter is a singular test, whose meta names the
    table and lists its columns. Its results are recorded separately from those of the table's own contract, which may
    use the same clause ids. -#}
{% macro _node_of_unattached(test) %}
  {% set facts = dbt_odcs._facts(test) %}
  {% for id in test.depends_on.nodes if facts.test %}
    {% set node = graph.sources.get(id) or graph.nodes[id] %}
    {% if facts.table in dbt_odcs._names_of(node) %}
      {% set expectation = facts.test.kwargs.contract %}
      {% set recorded_as = 'expectation.' ~ expectation.id ~ '.' ~ facts.table %}
      {% do return(dict(node, columns=facts.columns or node.columns, expectation=expectation,
        recorded_as=recorded_as)) %}
    {% endif %}
  {% endfor %}
  {% for id in test.depends_on.nodes if id in graph.sources %}
    {% set table = graph.sources[id] %}
    {% if "source('" ~ table.source_name ~ "', '" ~ table.name ~ "')" in test.test_metadata.kwargs.model %}
      {% do return(table) %}
    {% endif %}
  {% endfor %}
  {% do return(graph.nodes[test.depends_on.nodes[-1]]) %}
{% endmacro %}


{% macro _metadata(test) %}
  {% do return(test.get('test_metadata') or dbt_odcs._facts(test).get('test') or {}) %}
{% endmacro %}


{% macro _subject(node, contract) %}
  {% set meta = node.config.get('meta') or node.get('meta') or {} %}
  {% do return({
    'node': node,
    'id': node.get('recorded_as') or node.unique_id,
    'name': node.source_name ~ '.' ~ node.name if node.resource_type == 'source' else node.name,
    'contract': contract.get('id'),
    'version': contract.get('version') or dbt_odcs._facts(node).get('version')
      or ('v' ~ node.version if node.get('version') is not none else none),
    'owner': contract.get('owner') or (meta.get('owner') if meta.get('owner') is string else none),
  }) %}
{% endmacro %}


{#- Returns the metadata that the generator wrote for a node. -#}
{% macro _facts(node) %}
  {% do return((node.config.get('meta') or node.get('meta') or {}).get('odcs') or {}) %}
{% endmacro %}


{#- Returns this package's data tests on a node. For speed, the graph is indexed once in a run, without a macro call for
    each node. A test that dbt disabled because of a disabled parent is still in the graph, so it is filtered out. -#}
{% macro _tests_of(node) %}
  {% set cache, id = dbt_odcs._cache(), node.unique_id or '' %}
  {% if 'tests_by_parent' not in cache %}
    {% set by_parent = {} %}
    {% for test in graph.nodes.values() if test['resource_type'] == 'test' %}
      {% for parent in test['depends_on']['nodes'] %}{% do by_parent.setdefault(parent, []).append(test) %}{% endfor %}
    {% endfor %}
    {% do cache.setdefault('tests', {}) %}
    {% do cache.update(tests_by_parent=by_parent) %}
  {% endif %}
  {% if id not in cache.tests %}
    {% set tests = [] %}
    {% for test in cache.tests_by_parent.get(id, []) if (test.attached_node or id) == id and test.config.enabled %}
      {% set metadata = test.test_metadata or dbt_odcs._metadata(test) %}
      {% set tested = {} if metadata.namespace != 'dbt_odcs'
        else {'unique_id': id} if test.attached_node else dbt_odcs._tested_node(test) %}
      {% do tests.append(dict(test, test_metadata=metadata, recorded_as=tested.recorded_as or id))
        if tested.unique_id == id %}
    {% endfor %}
    {% do cache.tests.update({id: tests}) %}
  {% endif %}
  {% do return(cache.tests[id]) %}
{% endmacro %}


{#- The versions of a model, the one version `orders.v2`, or a source table as `source.table`. -#}
{% macro _nodes_named(name) %}
  {% set found, names, types = [], [], ('source', 'model', 'seed', 'snapshot') %}
  {% set nodes = (graph.sources.values() | list + graph.nodes.values() | list)
    | selectattr('resource_type', 'in', types) | list %}
  {% for node in nodes if node['name'] in name and name in dbt_odcs._names_of(node) %}
    {% do found.append(node) %}
  {% endfor %}
  {% for node in ([] if found else nodes) %}{% do names.append(dbt_odcs._names_of(node)[0]) %}{% endfor %}
  {% do return(found or dbt_odcs._raise_unknown('There is no model or source table', name, names)) %}
{% endmacro %}


{#- Raises an error for an unknown name, and suggests the name that shares the most pairs of letters with it. -#}
{% macro _raise_unknown(problem, name, names) %}
  {% set pairs = modules.re.findall('(?=(..))', name | lower) %}
  {% set ranked = [] %}
  {% for other in names | unique %}
    {% do ranked.append((pairs | reject('in', other | lower) | list | length, other | length, other)) %}
  {% endfor %}
  {% set nearest = ranked | sort | map(attribute=2) | list %}
  {% set hint = ' Did you mean `' ~ nearest[0] ~ '`? There are: ' ~ nearest[:30] | join(', ') if nearest %}
  {% do exceptions.raise_compiler_error(problem ~ ' `' ~ name ~ '`.' ~ hint) %}
{% endmacro %}


{% macro _table_of(node) %}
  {% do return(source(node.source_name, node.name) if node.resource_type == 'source'
    else api.Relation.create(database=node.database, schema=node.schema, identifier=node.alias, type='table')) %}
{% endmacro %}
