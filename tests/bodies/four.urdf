<?xml version="1.0"?>
<!-- A four-joint arm that faces -y, with no wrist roll, and two hinged fingers that shut as the joint rises. -->
<robot name="four">
  <link name="foot"><collision><origin xyz="0 0 0.02"/><geometry><cylinder radius="0.04" length="0.04"/></geometry></collision></link>
  <link name="turret"><collision><origin xyz="0 0 0.03"/><geometry><box size="0.04 0.04 0.06"/></geometry></collision></link>
  <link name="boom"><collision><origin xyz="0 0 0.09"/><geometry><box size="0.03 0.025 0.18"/></geometry></collision></link>
  <link name="stick"><collision><origin xyz="0 -0.09 0"/><geometry><box size="0.03 0.18 0.025"/></geometry></collision></link>
  <link name="palm"><collision><origin xyz="0 -0.025 0"/><geometry><box size="0.06 0.05 0.025"/></geometry></collision></link>
  <link name="thumb"><collision><origin xyz="0 -0.04 0"/><geometry><box size="0.005 0.08 0.016"/></geometry></collision></link>
  <link name="index"><collision><origin xyz="0 -0.04 0"/><geometry><box size="0.005 0.08 0.016"/></geometry></collision></link>
  <joint name="a" type="continuous"><parent link="foot"/><child link="turret"/><origin xyz="0 0 0.04"/><axis xyz="0 0 1"/></joint>
  <joint name="b" type="revolute"><parent link="turret"/><child link="boom"/><origin xyz="0 0 0.06"/><axis xyz="1 0 0"/><limit lower="-1.5" upper="1.5" effort="4" velocity="4"/></joint>
  <joint name="c" type="revolute"><parent link="boom"/><child link="stick"/><origin xyz="0 0 0.18"/><axis xyz="1 0 0"/><limit lower="-1.5" upper="1.4" effort="4" velocity="4"/></joint>
  <joint name="d" type="revolute"><parent link="stick"/><child link="palm"/><origin xyz="0 -0.18 0"/><axis xyz="1 0 0"/><limit lower="-1.7" upper="2" effort="4" velocity="4"/></joint>
  <joint name="e" type="revolute"><parent link="palm"/><child link="thumb"/><origin xyz="0.022 -0.05 0"/><axis xyz="0 0 -1"/><limit lower="-0.5" upper="0.3" effort="1" velocity="4"/></joint>
  <joint name="f" type="revolute"><parent link="palm"/><child link="index"/><origin xyz="-0.022 -0.05 0"/><axis xyz="0 0 -1"/><limit lower="-0.3" upper="0.5" effort="1" velocity="4"/></joint>
</robot>
