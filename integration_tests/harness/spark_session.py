"""One Spark session for all the tests, run by the Python that has pyspark.

It prints how another process joins its JVM, then answers each line of SQL with the rows. Both are JSON.
"""

import json
import sys

from pyspark.sql import SparkSession

spark = SparkSession.builder.config(map=json.loads(sys.argv[1])).getOrCreate()
gateway = spark.sparkContext._gateway.gateway_parameters
print(json.dumps({"PYSPARK_GATEWAY_PORT": str(gateway.port), "PYSPARK_GATEWAY_SECRET": gateway.auth_token}), flush=True)
for statement in map(json.loads, sys.stdin):
    try:
        answer = {"rows": spark.sql(statement).collect()}
    except Exception as error:
        answer = {"error": str(error)}
    print(json.dumps(answer, default=str), flush=True)
