"""Choose between a harder compound and a back-up ring at 20 MPa."""

import seal_fem as sf

gland = sf.PistonGland(
    bore_diameter="31.5 mm",
    groove_diameter="25.8 mm",
    groove_width="4.7 mm",
    radial_clearance="0.1 mm",
)
steps = [sf.Install(), sf.Pressurize(pressure="20 MPa")]
soft = sf.Case(ring=sf.ORing(size="AS568-214", material="nbr-70"), gland=gland, steps=steps)
designs = {
    "70 Shore A": soft,
    "90 Shore A": soft.replace(ring=soft.ring.replace(material="nbr-90")),
    "70 Shore A with PTFE": soft.replace(
        backup=sf.BackupRing(width="1.4 mm"), gland=gland.replace(groove_width="6.1 mm")
    ),
}

results = {name: sf.solve(case) for name, case in designs.items()}
for name, result in results.items():
    print(
        f"{name}: extrudes {result['states.pressurize.extrusion_mm']:.3f} mm, and presses the "
        f"bore with {result['states.install.walls.counterface.normal_force_N']:.0f} N at rest"
    )
