#!/usr/bin/env python3
"""Shows a robot arm on a table in many worlds at once, each with its own joint angles, colours and light.

It needs MuJoCo and Pillow, and the URDF file of an arm that is about 30 cm long, such as the SO-100.
"""

import argparse
import math
from pathlib import Path

import mujoco
import numpy as np
from PIL import Image

import rayscope
import rayscope.mujoco

# MuJoCo puts the shapes that a URDF file means to be seen into this group.
VISIBLE = 1


def load_arm_on_table(urdf: Path) -> mujoco.MjModel:
    # Without these settings, MuJoCo would keep only the shapes for collisions.
    settings = '<mujoco><compiler discardvisual="false" strippath="false"/></mujoco></robot>'
    spec = mujoco.MjSpec.from_string(urdf.read_text().replace("</robot>", settings))
    spec.meshdir = str(urdf.resolve().parent)
    world, box = spec.worldbody, mujoco.mjtGeom.mjGEOM_BOX
    world.add_geom(name="table", type=box, size=[0.6, 0.6, 0.02], pos=[0, 0, -0.02], group=VISIBLE)
    world.add_geom(name="cube", type=box, size=[0.02] * 3, pos=[0.1, -0.2, 0.02], rgba=[1, 0, 0, 1], group=VISIBLE)
    world.add_camera(name="front", pos=[0.55, -0.55, 0.45], xyaxes=[1, 1.15, 0, -0.35, 0.3, 1], fovy=40)
    return spec.compile()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("urdf", type=Path)
    parser.add_argument("output", type=Path, help="a picture that shows all the worlds side by side")
    parser.add_argument("--worlds", type=int, default=64)
    parser.add_argument("--size", type=int, default=128)
    args = parser.parse_args()

    model = load_arm_on_table(args.urdf)
    arm = rayscope.mujoco.Model(model, groups=[VISIBLE])
    arm.scene.set_environment("sky")
    random = np.random.default_rng(0)
    low, high = model.jnt_range.T
    qpos = low + (high - low) * random.uniform(0.25, 0.75, (args.worlds, model.nq))

    out = rayscope.Renderer().render(
        arm.scene,
        **arm.views(qpos, camera="front", size=(args.size, args.size)),
        material_colors=random.uniform(0.05, 0.9, (args.worlds, len(arm.scene.material_names), 3)),
        env_rotation=random.uniform(0, 360, args.worlds),
        spp=8,
        denoise=True,
        exposure="auto",
        layers=["picture-8bit", "instance"],
    )

    cube = 1 + arm.scene.instance_names.index("cube")
    print(f"the cube is in view in {(out['instance'] == cube).any(axis=(1, 2)).sum()} of {args.worlds} worlds")
    columns = math.ceil(math.sqrt(args.worlds))
    sheet = Image.new("RGB", (columns * args.size, math.ceil(args.worlds / columns) * args.size))
    for index, pixels in enumerate(out["picture-8bit"]):
        sheet.paste(Image.fromarray(pixels), (index % columns * args.size, index // columns * args.size))
    sheet.save(args.output)


if __name__ == "__main__":
    main()
