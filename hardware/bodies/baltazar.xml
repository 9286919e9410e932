<!-- A humanoid torso on a pedestal. x is forward, y left, z up, and the table's top is z = 0. -->
<mujoco model="baltazar">
  <compiler angle="radian"/>
  <default>
    <joint armature="0.15" limited="false"/>
    <geom rgba="0.93 0.93 0.95 1" density="250" contype="0" conaffinity="0"/>
    <position kp="900" dampratio="1" forcerange="-90 90"/>
    <default class="dark"><geom rgba="0.2 0.21 0.23 1"/></default>
    <default class="trunk"><geom contype="0" conaffinity="1"/></default>
    <default class="limb">
      <geom contype="1" conaffinity="0"/>
      <default class="knuckle"><geom type="sphere" rgba="0.2 0.21 0.23 1"/></default>
      <default class="finger">
        <joint type="slide" armature="0.5"/>
        <geom type="box" rgba="0.2 0.21 0.23 1" condim="4" friction="1.2 0.01 0.001"
              solref="0.01 1" priority="1"/>
      </default>
    </default>
  </default>

  <worldbody>
    <body name="torso">
      <geom class="dark" type="cylinder" size="0.2 0.02" pos="-0.03 0 -0.68"/>
      <geom class="trunk" type="cylinder" size="0.04 0.38" pos="-0.01 0 -0.3" rgba="0.45 0.46 0.49 1"/>
      <geom class="trunk" type="ellipsoid" size="0.055 0.07 0.07" pos="-0.01 0 0.08" rgba="0.2 0.21 0.23 1"/>
      <geom class="trunk" type="ellipsoid" size="0.07 0.1 0.15" pos="-0.01 0 0.26"/>
      <geom class="dark" type="cylinder" size="0.022 0.004" pos="0.056 0 0.3" zaxis="1 0 0.15"/>
      <geom type="capsule" size="0.036" fromto="-0.005 0.12 0.36 -0.005 -0.12 0.36"/>
      <geom class="dark" type="sphere" size="0.042" pos="0 0.135 0.36"/>

      <body name="neck" pos="0 0 0.42" gravcomp="1">
        <joint name="neck_pan" axis="0 0 1"/>
        <geom class="dark" type="cylinder" size="0.022 0.05" pos="0 0 0.02"/>
        <body name="head" pos="0 0 0.08" gravcomp="1">
          <joint name="neck_tilt" axis="0 1 0"/>
          <geom class="trunk" type="ellipsoid" size="0.07 0.088 0.068" pos="0 0 0.035"/>
          <geom class="dark" type="capsule" size="0.032" fromto="0.042 0.036 0.04 0.042 -0.036 0.04"/>
          <geom class="dark" type="cylinder" size="0.026 0.094" pos="-0.005 0 0.035" zaxis="0 1 0"/>
          <body name="left_eye" pos="0.066 0.04 0.04" gravcomp="1">
            <joint name="left_eye_tilt" axis="0 1 0"/>
            <joint name="left_eye_pan" axis="0 0 1"/>
            <geom type="sphere" size="0.019"/>
            <geom class="dark" type="sphere" size="0.011" pos="0.011 0 0"/>
          </body>
          <body name="right_eye" pos="0.066 -0.04 0.04" gravcomp="1">
            <joint name="right_eye_tilt" axis="0 1 0"/>
            <joint name="right_eye_pan" axis="0 0 1"/>
            <geom type="sphere" size="0.019"/>
            <geom class="dark" type="sphere" size="0.011" pos="0.011 0 0"/>
          </body>
        </body>
      </body>

      <!-- A three-axis shoulder locks when the upper arm lies along its first axis. That axis
           points out, up and back, where people seldom put an arm. -->
      <body name="upper_arm" pos="0 -0.17 0.36" childclass="limb" gravcomp="1">
        <joint name="shoulder_swing" axis="-0.38 -0.73 0.57"/>
        <joint name="shoulder_spread" axis="0.73 -0.38 0"/>
        <joint name="shoulder_twist" axis="0 0 1"/>
        <geom class="knuckle" size="0.044"/>
        <geom type="capsule" size="0.028" fromto="0 0 -0.06 0 0 -0.245"/>
        <body name="forearm" pos="0 0 -0.29" gravcomp="1">
          <joint name="elbow" axis="0 -1 0"/>
          <geom class="knuckle" size="0.031"/>
          <geom type="capsule" size="0.023" fromto="0 0 -0.045 0 0 -0.235"/>
          <body name="hand" pos="0 0 -0.27" gravcomp="1">
            <joint name="forearm_roll" axis="0 0 1"/>
            <joint name="wrist_pitch" axis="0 1 0"/>
            <joint name="wrist_roll" axis="0 0 1"/>
            <geom class="knuckle" size="0.024"/>
            <geom type="capsule" size="0.016" fromto="0 0 -0.02 0 0 -0.055"/>
            <body name="palm" pos="0 0 -0.07" gravcomp="1">
              <geom type="box" size="0.013 0.046 0.009"/>
              <body name="left_finger" pos="0 0.003 -0.07" childclass="finger" gravcomp="1">
                <joint name="grip" axis="0 1 0"/>
                <geom size="0.008 0.003 0.036" pos="0 0 0.027"/>
              </body>
              <body name="right_finger" pos="0 -0.003 -0.07" childclass="finger" gravcomp="1">
                <joint name="grip_mirror" axis="0 -1 0"/>
                <geom size="0.008 0.003 0.036" pos="0 0 0.027"/>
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
    <position joint="neck_pan"/>
    <position joint="neck_tilt"/>
    <position joint="left_eye_tilt"/>
    <position joint="left_eye_pan"/>
    <position joint="right_eye_tilt"/>
    <position joint="right_eye_pan"/>
    <position joint="shoulder_swing"/>
    <position joint="shoulder_spread"/>
    <position joint="shoulder_twist"/>
    <position joint="elbow"/>
    <position joint="forearm_roll"/>
    <position joint="wrist_pitch"/>
    <position joint="wrist_roll"/>
    <position joint="grip" kp="2000" dampratio="1.4" forcerange="-12 12"/>
  </actuator>
</mujoco>
