<?xml version="1.0"?>
<!-- Two queues. A user of adhoc stops at its guarantee, as by Hadoop's default; a user of prod may borrow. -->
<configuration>
  <property>
    <name>yarn.scheduler.capacity.root.queues</name>
    <value>prod,adhoc</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.prod.capacity</name>
    <value>70</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.prod.user-limit-factor</name>
    <value>2</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.adhoc.capacity</name>
    <value>30</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.adhoc.maximum-capacity</name>
    <value>60</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.maximum-am-resource-percent</name>
    <value>0.2</value>
  </property>
</configuration>
