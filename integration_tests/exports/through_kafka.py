"""Sends a row of each version over librdkafka's mock broker, and prints what a reader of the first gets.

It runs in the environment `kafka`. Each argument is the folder of one version's exports.
"""

import json
import sys
from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path

import grpc_tools
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from grpc_tools import protoc

ROW = {"id": 1, "status": "placed", "total": Decimal("12.50"), "at": datetime(2030, 1, 31, tzinfo=timezone.utc)}
ROWS = [ROW, {**ROW, "id": 2, "coupon": "SPRING"}]
FOLDERS = [Path(name) for name in sys.argv[1:]]
registry = SchemaRegistryClient.new_client({"url": "mock://"})
producer = Producer({"test.mock.num.brokers": 1})
(broker,) = producer.list_topics(timeout=20).brokers.values()


def carried(topic, writers, rows, reader):
    context = SerializationContext(topic, MessageField.VALUE)
    for writer, row in zip(writers, rows, strict=True):
        producer.produce(topic, writer(row, context), partition=0)
    producer.flush(20)
    consumer = Consumer({"bootstrap.servers": f"{broker.host}:{broker.port}", "group.id": "reader"})
    consumer.assign([TopicPartition(topic, 0, 0)])
    return [reader(message.value(), context) for message in consumer.consume(len(rows), 20)]


def message_class(folder):
    """In a pool of its own, as both versions have one name."""
    found, well_known = folder / "descriptors", Path(grpc_tools.__file__).with_name("_proto")
    paths = [f"-I{folder}/protobuf", f"-I{well_known}"]
    assert not protoc.main(["protoc", *paths, "--include_imports", f"-o{found}", "orders/v1/orders.proto"])
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(found.read_bytes()).file:
        pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("orders.v1.Orders"))


schemas = [(folder / "avro/orders_v1.avsc").read_text() for folder in FOLDERS]
writers = [AvroSerializer(registry, schema) for schema in schemas]
by_avro = carried("avro", writers, ROWS, AvroDeserializer(registry, schemas[0]))

classes = [message_class(folder) for folder in FOLDERS]
messages = [
    each(**row | {"status": "STATUS_PLACED", "total": str(row["total"])})
    for each, row in zip(classes, ROWS, strict=True)
]
writers = [ProtobufSerializer(each, registry) for each in classes]
by_protobuf = carried("protobuf", writers, messages, ProtobufDeserializer(classes[0]))
print(json.dumps([by_avro, list(map(json_format.MessageToDict, by_protobuf))], default=str))
