<!-- A five-joint arm bolted to the table's edge. x is forward, y left, z up; the top is z = 0. -->
<mujoco model="desk">
  <compiler angle="radian"/>
  <default>
    <joint armature="0.05" limited="false"/>
    <geom rgba="0.93 0.93 0.95 1" density="300" contype="1" conaffinity="0"/>
    <position kp="300" dampratio="1" forcerange="-20 20"/>
    <default class="dark"><geom rgba="0.2 0.21 0.23 1"/></default>
    <default class="fixed"><geom rgba="0.2 0.21 0.23 1" contype="0"/></default>
    <default class="finger">
      <joint type="slide" armature="0.5"/>
      <geom type="box" rgba="0.2 0.21 0.23 1" condim="4" friction="1.2 0.01 0.001"
            solref="0.01 1" priority="1"/>
    </default>
  </default>

  <worldbody>
    <geom class="fixed" type="cylinder" size="0.05 0.03" pos="0 0 0.03"/>
    <geom class="fixed" type="capsule" size="0.008" fromto="0.74 0 -0.02 0.74 0 0.42"/>
    <geom class="fixed" type="capsule" size="0.008" fromto="0.74 -0.12 0.42 0.74 0.12 0.42"/>
    <geom class="fixed" type="sphere" size="0.02" pos="0.73 0.12 0.42"/>
    <geom class="fixed" type="sphere" size="0.02" pos="0.73 -0.12 0.42"/>
    <body name="turret" pos="0 0 0.06" gravcomp="1">
      <joint name="waist" axis="0 0 1"/>
      <geom type="cylinder" size="0.03 0.03" pos="0 0 0.035"/>
      <body name="upper_arm" pos="0 0 0.08" gravcomp="1">
        <joint name="shoulder" axis="0 1 0"/>
        <geom class="dark" type="cylinder" size="0.026 0.028" zaxis="0 1 0"/>
        <geom type="capsule" size="0.018" fromto="0 0 0.02 0 0 0.2"/>
        <body name="forearm" pos="0 0 0.22" gravcomp="1">
          <joint name="elbow" axis="0 1 0"/>
          <geom class="dark" type="cylinder" size="0.022 0.024" zaxis="0 1 0"/>
          <geom type="capsule" size="0.016" fromto="0 0 0.02 0 0 0.2"/>
          <body name="hand" pos="0 0 0.22" gravcomp="1">
            <joint name="wrist_pitch" axis="0 1 0"/>
            <joint name="wrist_roll" axis="0 0 1"/>
            <geom class="dark" type="sphere" size="0.02"/>
            <geom type="capsule" size="0.014" fromto="0 0 0.015 0 0 0.04"/>
            <body name="palm" pos="0 0 0.05" gravcomp="1">
              <geom type="box" size="0.013 0.046 0.009"/>
              <body name="left_finger" pos="0 0.003 0.07" childclass="finger" gravcomp="1">
                <joint name="grip" axis="0 1 0"/>
                <geom size="0.008 0.003 0.036" pos="0 0 -0.027"/>
              </body>
              <body name="right_finger" pos="0 -0.003 0.07" childclass="finger" gravcomp="1">
                <joint name="grip_mirror" axis="0 -1 0"/>
                <geom size="0.008 0.003 0.036" pos="0 0 -0.027"/>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>

  <equality>
    <joint joint1="grip_mirror" joint2="grip" solref="0.01 1"/>
  </equality>

  <actuator>
    <position joint="waist"/>
    <position joint="shoulder"/>
    <position joint="elbow"/>
    <position joint="wrist_pitch"/>
    <position joint="wrist_roll"/>
    <position joint="grip" kp="2000" dampratio="1.4" forcerange="-12 12"/>
  </actuator>
</mujoco>
