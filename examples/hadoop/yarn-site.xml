<?xml version="1.0"?>
<!-- A small cluster's settings, for examples/generated.jsonl. All that is not stated has Hadoop's default. -->
<configuration>
  <property>
    <name>yarn.resourcemanager.scheduler.monitor.enable</name>
    <value>true</value>
  </property>
</configuration>
