# Tasks in words, each with a reference DFA. The tasks and the references are model-labelled.
#
# An edge is [from, when, to]. Every reference starts in state 0 and accepts in `done`.
# Each family has four tasks in each split:
#   tune  the prompts were tuned on these
#   test  set aside: nothing has been tuned on these

worlds:
  factory: &factory
    ego_tool: ego is at its tool station
    ego_part: ego is at its component store
    ego_assembly: ego is at its assembly point
    ego_dock: ego is at the loading dock
  large: &large
    rival_tool: rival is at its tool station
    rival_remote: rival is at the remote station
    rival_part: rival is at its component store
    rival_assembly: rival is at its assembly point
    rival_dock: rival is at the loading dock
  pacman: &pacman
    ego_charges: ego is at its own powerhouse
    ego_dominates: ego is at rival's powerhouse
    ego_conquers: ego is at rival's base
    ego_neutral: ego is at a neutral base
    rival_charges: rival is at its own powerhouse
    rival_dominates: rival is at ego's powerhouse
    rival_conquers: rival is at ego's base
    rival_neutral: rival is at a neutral base
  pursuit: &pursuit
    ego_charges: ego is at its own powerhouse
    ego_dominates: ego is at rival's powerhouse
    rival_charges: rival is at its own powerhouse
    rival_dominates: rival is at ego's powerhouse
    contact: the two players are next to each other
  office: &office
    a: the agent is at location A
    b: the agent is at location B
    c: the agent is at location C
    d: the agent is at location D
    e: the agent picks up the mail
    f: the agent gets coffee
    g: the agent is at the office
    "n": the agent breaks a decoration
  craft: &craft
    a: got wood
    b: used the toolshed
    c: used the workbench
    d: got grass
    e: used the factory
    f: got iron
    g: got gold
    h: got a gem
  water: &water
    a: touching a red ball
    b: touching a green ball
    c: touching a blue ball
    d: touching a yellow ball
    e: touching a cyan ball
    f: touching a magenta ball
  dungeon: &dungeon
    key: picks up the key
    door: opens the door
    chest: opens the chest
    sword: picks up the sword
    dragon: fights the dragon
    lava: steps on lava
    exit: reaches the exit
  ward: &ward
    p1: the robot is at the pharmacy
    p2: the robot is at the patient
    p3: the robot washes its hands
    p4: the robot is at the nurse desk
    p5: the robot is in the isolation room
    p6: the robot is at the charger
  rover: &rover
    drill: drills a rock sample
    photo: takes a photograph
    uplink: sends data to the orbiter
    lander: is at the lander
    sand: drives into soft sand
    shade: is in shadow
    ridge: is on the ridge
  depot: &depot
    s: at the shelf
    k: at the packing table
    t: at the truck
    w: on the weighing scale
    o: on the oil spill
    r: at the recycling bin
  lab: &lab
    left: the left lever is down
    right: the right lever is down
    light: the light is on
    tone: the tone sounds
    feeder: the animal is at the feeder
    wheel: the animal is in the wheel
  siege: &siege
    ego_arms: ego is at its own armoury
    ego_storms: ego is at rival's watchtower
    ego_raids: ego is at rival's treasury
    ego_drinks: ego is at the shared well
    rival_arms: rival is at its own armoury
    rival_storms: rival is at ego's watchtower
    rival_raids: rival is at ego's treasury
    rival_drinks: rival is at the shared well
  orchard: &orchard
    ego_shed: ego is at its ladder shed
    ego_tree: ego is at its apple tree
    ego_press: ego is at its cider press
    ego_market: ego is at the market
    rival_shed: rival is at its ladder shed
    rival_tree: rival is at its apple tree
    rival_press: rival is at its cider press
    rival_market: rival is at the market
  bureau: &bureau
    a: the agent is in meeting room A
    b: the agent is in meeting room B
    c: the agent is in meeting room C
    h: the agent picks up the handouts
    j: the agent picks up the projector
    m: the agent is at the manager's desk
    t: the agent gets tea
    x: the agent knocks over a plant
  homestead: &homestead
    a: got clay
    b: got sand
    c: got coal
    d: used the kiln
    e: got flax
    f: used the spinning wheel
    g: got beeswax
    h: used the crafting table
    i: got copper
  kitchen: &kitchen
    chop: chops the vegetables
    fry: fries the vegetables
    season: adds seasoning
    plate: puts the food on a plate
    serve: serves the dish
    rinse: rinses the pan
    burn: touches the hot burner
  airfield: &airfield
    p0: the drone is on the landing pad
    p1: the drone is over the wind turbine
    p2: the drone is over the substation
    p3: the drone is over the motorway
    p4: the drone records a thermal image
    p5: the drone is at the relay mast
    p6: the drone is inside a cloud
  harbour: &harbour
    buoy: the boat passes the buoy
    pier: the boat is at the pier
    fuel: the boat refuels
    net: the boat casts its net
    reef: the boat is over the reef
    lane: the boat is in the shipping lane
    island: the boat is at the island
    horn: the boat sounds its horn
  cell: &cell
    e1: the arm picks a blank from the tray
    e2: the arm is at the lathe
    e3: the arm is at the inspection camera
    e4: the arm drops a part in the output bin
    e5: the safety gate is open
    e6: the arm presses the reset button
  glasshouse: &glasshouse
    u: fills the can at the tap
    v: waters the tomatoes
    w: waters the peppers
    q: opens the roof vent
    z: tramples a seedling
  arcade: &arcade
    coin: collects a coin
    spring: bounces on the spring
    shield: picks up the shield
    spikes: touches the spikes
    switch: hits the switch
    flag: reaches the flag

tasks:
  - name: factory
    family: case studies
    split: tune
    propositions: *factory
    task: >-
      Fetch a tool from your tool station, then collect a component from your store, then take it
      to your assembly point.
    edges:
      - [0, ego_tool, 1]
      - [1, ego_part, 2]
      - [2, ego_assembly, done]

  - name: factory-large
    family: case studies
    split: tune
    propositions: *large
    task: >-
      Fetch a tool from your tool station, then calibrate it at the remote station, then collect a
      component from your store, then take it to your assembly point.
    edges:
      - [0, rival_tool, 1]
      - [1, rival_remote, 2]
      - [2, rival_part, 3]
      - [3, rival_assembly, done]

  - name: pacman
    family: case studies
    split: tune
    propositions: *pacman
    task: >-
      You are ego. Recharge at your own powerhouse, then be the first to dominate the other
      player's powerhouse, then conquer its base.
    edges:
      - [0, ego_charges & rival_charges, both]
      - [0, ego_charges, ego]
      - [0, rival_charges, rival]
      - [ego, ego_dominates, rules]
      - [ego, rival_charges, both]
      - [rival, rival_dominates, lost]
      - [rival, ego_charges, both]
      - [both, rival_dominates, lost]
      - [both, ego_dominates, rules]
      - [rules, ego_conquers, done]

  - name: pursuit
    family: case studies
    split: tune
    propositions: *pursuit
    task: >-
      You are ego. Recharge at your own powerhouse, then be the first to dominate the other
      player's powerhouse, then catch it.
    edges:
      - [0, ego_charges & rival_charges, both]
      - [0, ego_charges, ego]
      - [0, rival_charges, rival]
      - [ego, ego_dominates, rules]
      - [ego, rival_charges, both]
      - [rival, rival_dominates, lost]
      - [rival, ego_charges, both]
      - [both, rival_dominates, lost]
      - [both, ego_dominates, rules]
      - [rules, contact, done]

  - name: factory-rival
    family: case studies
    split: test
    propositions: *large
    task: >-
      Pick up a component at your store and bring it to your assembly point, but fetch a tool from
      your tool station beforehand.
    edges:
      - [0, rival_tool, 1]
      - [1, rival_part, 2]
      - [2, rival_assembly, done]

  - name: pacman-rival
    family: case studies
    split: test
    propositions: *pacman
    task: >-
      You are rival. Charge at your own powerhouse, take the other player's powerhouse before it
      takes yours, and finally conquer its base.
    edges:
      - [0, ego_dominates, lost]
      - [0, rival_charges, 1]
      - [1, ego_dominates, lost]
      - [1, rival_dominates, 2]
      - [2, rival_conquers, done]

  - name: office-coffee
    family: office
    split: tune
    propositions: *office
    task: >-
      Bring a coffee to the office without breaking any decoration.
    edges:
      - [0, n, lost]
      - [0, f, 1]
      - [1, n, lost]
      - [1, g, done]

  - name: office-mail
    family: office
    split: tune
    propositions: *office
    task: >-
      Deliver the mail to the office. The decorations must stay intact.
    edges:
      - [0, n, lost]
      - [0, e, 1]
      - [1, n, lost]
      - [1, g, done]

  - name: office-both
    family: office
    split: tune
    propositions: *office
    task: >-
      Take both the mail and a coffee to the office, and do not break a decoration.
    edges:
      - [0, n, lost]
      - [0, e & f, both]
      - [0, e, e]
      - [0, f, f]
      - [e, n, lost]
      - [e, f, both]
      - [f, n, lost]
      - [f, e, both]
      - [both, n, lost]
      - [both, g, done]

  - name: office-round
    family: office
    split: tune
    propositions: *office
    task: >-
      Walk a round through locations B, D, A and C, in that order, without breaking a decoration.
    edges:
      - [0, n, lost]
      - [0, b, 1]
      - [1, n, lost]
      - [1, d, 2]
      - [2, n, lost]
      - [2, a, 3]
      - [3, n, lost]
      - [3, c, done]

  - name: office-errands
    family: office
    split: test
    propositions: *office
    task: >-
      Deliver the coffee and the mail to the office. They may be collected in any order. No
      decoration may be broken.
    edges:
      - [0, n, lost]
      - [0, e & f, both]
      - [0, e, e]
      - [0, f, f]
      - [e, n, lost]
      - [e, f, both]
      - [f, n, lost]
      - [f, e, both]
      - [both, n, lost]
      - [both, g, done]

  - name: office-detour
    family: office
    split: test
    propositions: *office
    task: >-
      Visit D, get a coffee, and end up at location B, taking care not to damage the decorations.
    edges:
      - [0, n, lost]
      - [0, d, 1]
      - [1, n, lost]
      - [1, f, 2]
      - [2, n, lost]
      - [2, b, done]

  - name: craft-rope
    family: crafting
    split: tune
    propositions: *craft
    task: >-
      Make a rope: get grass and use the toolshed on it.
    edges:
      - [0, d, 1]
      - [1, b, done]

  - name: craft-bridge
    family: crafting
    split: tune
    propositions: *craft
    task: >-
      Build a bridge. It takes iron and wood, gathered in either order, and is made in the
      factory.
    edges:
      - [0, a & f, both]
      - [0, a, a]
      - [0, f, f]
      - [a, f, both]
      - [f, a, both]
      - [both, e, done]

  - name: craft-bed
    family: crafting
    split: tune
    propositions: *craft
    task: >-
      Make a bed: get wood, use the toolshed, get grass, use the workbench. The grass can be
      collected at any time before the workbench.
    edges:
      - [0, a & d, a_d]
      - [0, a, a]
      - [0, d, d]
      - [d, a, a_d]
      - [a, b & d, ready]
      - [a, b, a_b]
      - [a, d, a_d]
      - [a_d, b, ready]
      - [a_b, d, ready]
      - [ready, c, done]

  - name: craft-gold
    family: crafting
    split: tune
    propositions: *craft
    task: >-
      Get gold. That needs a bridge, which is made at the factory once you have both wood and
      iron.
    edges:
      - [0, a & f, both]
      - [0, a, a]
      - [0, f, f]
      - [a, f, both]
      - [f, a, both]
      - [both, e, bridge]
      - [bridge, g, done]

  - name: craft-shears
    family: crafting
    split: test
    propositions: *craft
    task: >-
      Make shears at the workbench, for which you need wood as well as iron.
    edges:
      - [0, a & f, both]
      - [0, a, a]
      - [0, f, f]
      - [a, f, both]
      - [f, a, both]
      - [both, c, done]

  - name: craft-axe
    family: crafting
    split: test
    propositions: *craft
    task: >-
      Make an axe: get wood, use the workbench, get iron, use the toolshed. The iron may be got at
      any time before the toolshed.
    edges:
      - [0, a & f, a_f]
      - [0, a, a]
      - [0, f, f]
      - [f, a, a_f]
      - [a, c & f, ready]
      - [a, c, a_c]
      - [a, f, a_f]
      - [a_f, c, ready]
      - [a_c, f, ready]
      - [ready, b, done]

  - name: chest-needs-door
    family: backwards
    split: tune
    propositions: *dungeon
    task: >-
      Open the chest. Before that you must open the door, and before the door you must pick up the
      key.
    edges:
      - [0, key, 1]
      - [1, door, 2]
      - [2, chest, done]

  - name: truck-last
    family: backwards
    split: tune
    propositions: *depot
    task: >-
      Load the parcel on the truck after weighing it, which you do once it has been packed.
    edges:
      - [0, k, 1]
      - [1, w, 2]
      - [2, t, done]

  - name: uplink-after
    family: backwards
    split: tune
    propositions: *rover
    task: >-
      Send the data to the orbiter after you have photographed the site, having first climbed the
      ridge.
    edges:
      - [0, ridge, 1]
      - [1, photo, 2]
      - [2, uplink, done]

  - name: medicine-first
    family: backwards
    split: tune
    propositions: *ward
    task: >-
      Finish at the nurse desk, but see the patient first, and prior to that collect the medicine
      from the pharmacy.
    edges:
      - [0, p1, 1]
      - [1, p2, 2]
      - [2, p4, done]

  - name: exit-last
    family: backwards
    split: test
    propositions: *dungeon
    task: >-
      Leave by the exit once the dragon has been fought, which requires the sword.
    edges:
      - [0, sword, 1]
      - [1, dragon, 2]
      - [2, exit, done]

  - name: feeder-after
    family: backwards
    split: test
    propositions: *lab
    task: >-
      Visit the feeder after running in the wheel; the run only counts after the tone has sounded.
    edges:
      - [0, tone, 1]
      - [1, wheel, 2]
      - [2, feeder, done]

  - name: three-samples
    family: counting
    split: tune
    propositions: *rover
    task: >-
      Drill three rock samples and then return to the lander.
    edges:
      - [0, drill, 1]
      - [1, drill, 2]
      - [2, drill, 3]
      - [3, lander, done]

  - name: two-presses
    family: counting
    split: tune
    propositions: *lab
    task: >-
      Once the tone has sounded, press the left lever twice, then go to the feeder.
    edges:
      - [0, tone, 1]
      - [1, left, 2]
      - [2, left, 3]
      - [3, feeder, done]

  - name: two-deliveries
    family: counting
    split: tune
    propositions: *depot
    task: >-
      Carry a box from the shelf to the truck. Do this twice.
    edges:
      - [0, s, 1]
      - [1, t, 2]
      - [2, s, 3]
      - [3, t, done]

  - name: four-logs
    family: counting
    split: tune
    propositions: *craft
    task: >-
      Collect wood four times, then use the workbench.
    edges:
      - [0, a, 1]
      - [1, a, 2]
      - [2, a, 3]
      - [3, a, 4]
      - [4, c, done]

  - name: five-blues
    family: counting
    split: test
    propositions: *water
    task: >-
      Touch blue five times and finish on magenta.
    edges:
      - [0, c, 1]
      - [1, c, 2]
      - [2, c, 3]
      - [3, c, 4]
      - [4, c, 5]
      - [5, f, done]

  - name: two-patients
    family: counting
    split: test
    propositions: *ward
    task: >-
      Wash your hands and see the patient, and then do the same a second time before reporting to
      the nurse desk.
    edges:
      - [0, p3, 1]
      - [1, p2, 2]
      - [2, p3, 3]
      - [3, p2, 4]
      - [4, p4, done]

  - name: lava
    family: avoidance
    split: tune
    propositions: *dungeon
    task: >-
      Reach the exit with the sword. Stepping on lava is fatal.
    edges:
      - [0, lava, lost]
      - [0, sword, 1]
      - [1, lava, lost]
      - [1, exit, done]

  - name: sand-and-shade
    family: avoidance
    split: tune
    propositions: *rover
    task: >-
      Stay out of both soft sand and shadow while you drive to the ridge and take a photograph
      there afterwards.
    edges:
      - [0, sand | shade, lost]
      - [0, ridge, 1]
      - [1, sand | shade, lost]
      - [1, photo, done]

  - name: spill
    family: avoidance
    split: tune
    propositions: *depot
    task: >-
      Without ever driving over the oil spill, go to the shelf, the packing table and the truck,
      one after the other.
    edges:
      - [0, o, lost]
      - [0, s, 1]
      - [1, o, lost]
      - [1, k, 2]
      - [2, o, lost]
      - [2, t, done]

  - name: wrong-colours
    family: avoidance
    split: tune
    propositions: *water
    task: >-
      Touch a blue ball and then a yellow one. Touching red or magenta loses the game.
    edges:
      - [0, a | f, lost]
      - [0, c, 1]
      - [1, a | f, lost]
      - [1, d, done]

  - name: keep-clear
    family: avoidance
    split: test
    propositions: *ward
    task: >-
      Keeping clear of the isolation room and the charger, collect the medicine at the pharmacy
      and take it to the patient.
    edges:
      - [0, p5 | p6, lost]
      - [0, p1, 1]
      - [1, p5 | p6, lost]
      - [1, p2, done]

  - name: no-yellow
    family: avoidance
    split: test
    propositions: *water
    task: >-
      Red, then cyan, then green. A yellow ball must never be touched.
    edges:
      - [0, d, lost]
      - [0, a, 1]
      - [1, d, lost]
      - [1, e, 2]
      - [2, d, lost]
      - [2, b, done]

  - name: dragon-armed
    family: only after
    split: tune
    propositions: *dungeon
    task: >-
      Open the chest. You may fight the dragon only after picking up the sword: fighting it
      unarmed kills you.
    edges:
      - [0, dragon, lost]
      - [0, chest, done]
      - [0, sword, armed]
      - [armed, chest, done]

  - name: clean-hands
    family: only after
    split: tune
    propositions: *ward
    task: >-
      Wash your hands and then see the patient. After washing, you must not enter the isolation
      room.
    edges:
      - [0, p3, 1]
      - [1, p5, lost]
      - [1, p2, done]

  - name: loaded-spill
    family: only after
    split: tune
    propositions: *depot
    task: >-
      Pick up a box at the shelf and bring it to the truck. The oil spill is harmless until you
      have the box, but from then on it ends the job.
    edges:
      - [0, s, 1]
      - [1, o, lost]
      - [1, t, done]

  - name: wait-for-light
    family: only after
    split: tune
    propositions: *lab
    task: >-
      Wait for the light, then press the right lever. Pressing it before the light has come on
      forfeits the trial.
    edges:
      - [0, right, lost]
      - [0, light, 1]
      - [1, right, done]

  - name: weigh-first
    family: only after
    split: test
    propositions: *depot
    task: >-
      Get to the truck. You may use the packing table only after you have been on the weighing
      scale.
    edges:
      - [0, k, lost]
      - [0, t, done]
      - [0, w, 1]
      - [1, t, done]

  - name: fragile-sample
    family: only after
    split: test
    propositions: *rover
    task: >-
      Drill a sample and return to the lander. With the sample on board, soft sand is off limits.
    edges:
      - [0, drill, 1]
      - [1, sand, lost]
      - [1, lander, done]

  - name: either-lever
    family: choices
    split: tune
    propositions: *lab
    task: >-
      Press either lever, then visit the feeder.
    edges:
      - [0, left | right, 1]
      - [1, feeder, done]

  - name: three-colours
    family: choices
    split: tune
    propositions: *water
    task: >-
      Touch a red, a blue and a cyan ball. The order does not matter.
    edges:
      - [0, a & c & e, done]
      - [0, a & c, a_c]
      - [0, a & e, a_e]
      - [0, c & e, c_e]
      - [0, a, a]
      - [0, c, c]
      - [0, e, e]
      - [a, c & e, done]
      - [a, c, a_c]
      - [a, e, a_e]
      - [c, a & e, done]
      - [c, a, a_c]
      - [c, e, c_e]
      - [e, a & c, done]
      - [e, a, a_e]
      - [e, c, c_e]
      - [a_c, e, done]
      - [a_e, c, done]
      - [c_e, a, done]

  - name: two-pairs
    family: choices
    split: tune
    propositions: *water
    task: >-
      Touch red and later green. Independently of that, touch blue and later cyan. Both pairs must
      be completed.
    edges:
      - [0, a & c, a_c]
      - [0, a, a]
      - [0, c, c]
      - [c, a & e, a_c_e]
      - [c, a, a_c]
      - [c, e, c_e]
      - [c_e, a, a_c_e]
      - [a, b & c, a_b_c]
      - [a, b, a_b]
      - [a, c, a_c]
      - [a_c, b & e, done]
      - [a_c, b, a_b_c]
      - [a_c, e, a_c_e]
      - [a_c_e, b, done]
      - [a_b, c, a_b_c]
      - [a_b_c, e, done]

  - name: two-ways-out
    family: choices
    split: tune
    propositions: *dungeon
    task: >-
      Win either by picking up the key and then opening the door, or by picking up the sword and
      then fighting the dragon.
    edges:
      - [0, key & sword, both]
      - [0, key, keyed]
      - [0, sword, armed]
      - [keyed, door, done]
      - [keyed, sword, both]
      - [armed, dragon, done]
      - [armed, key, both]
      - [both, door | dragon, done]

  - name: three-sites
    family: choices
    split: test
    propositions: *office
    task: >-
      Visit A, B and D in any order you choose, and afterwards go to the office.
    edges:
      - [0, a & b & d, all]
      - [0, a & b, a_b]
      - [0, a & d, a_d]
      - [0, b & d, b_d]
      - [0, a, a]
      - [0, b, b]
      - [0, d, d]
      - [a, b & d, all]
      - [a, b, a_b]
      - [a, d, a_d]
      - [b, a & d, all]
      - [b, a, a_b]
      - [b, d, b_d]
      - [d, a & b, all]
      - [d, a, a_d]
      - [d, b, b_d]
      - [a_b, d, all]
      - [a_d, b, all]
      - [b_d, a, all]
      - [all, g, done]

  - name: two-chores
    family: choices
    split: test
    propositions: *rover
    task: >-
      Do two things, interleaved as you please: drill and then go to the lander; take a photograph
      and then send it to the orbiter.
    edges:
      - [0, drill & photo, drill_photo]
      - [0, drill, drill]
      - [0, photo, photo]
      - [photo, drill & uplink, drill_photo_uplink]
      - [photo, drill, drill_photo]
      - [photo, uplink, photo_uplink]
      - [photo_uplink, drill, drill_photo_uplink]
      - [drill, lander & photo, drill_lander_photo]
      - [drill, lander, drill_lander]
      - [drill, photo, drill_photo]
      - [drill_photo, lander & uplink, done]
      - [drill_photo, lander, drill_lander_photo]
      - [drill_photo, uplink, drill_photo_uplink]
      - [drill_photo_uplink, lander, done]
      - [drill_lander, photo, drill_lander_photo]
      - [drill_lander_photo, uplink, done]

  - name: just-charge
    family: irrelevant propositions
    split: tune
    propositions: *ward
    task: >-
      The ward has a pharmacy, a nurse desk and an isolation room, none of which matter tonight.
      Just get to the charger.
    edges:
      - [0, p6, done]

  - name: harmless-sand
    family: irrelevant propositions
    split: tune
    propositions: *rover
    task: >-
      Take a photograph and send it to the orbiter. Sand and shadow slow you down but do no harm.
    edges:
      - [0, photo, 1]
      - [1, uplink, done]

  - name: optional-chest
    family: irrelevant propositions
    split: tune
    propositions: *dungeon
    task: >-
      Get the key, open the door and leave by the exit. There is a chest on the way, which you are
      free to ignore.
    edges:
      - [0, key, 1]
      - [1, door, 2]
      - [2, exit, done]

  - name: there-and-back
    family: irrelevant propositions
    split: tune
    propositions: *office
    task: >-
      Go to C, then to A, then back to C. It makes no difference whether you pass the coffee or
      the mail.
    edges:
      - [0, c, 1]
      - [1, a, 2]
      - [2, c, done]

  - name: only-gem
    family: irrelevant propositions
    split: test
    propositions: *craft
    task: >-
      Your bag already holds wood, iron and gold. All that is left is to get a gem.
    edges:
      - [0, h, done]

  - name: ignore-tone
    family: irrelevant propositions
    split: test
    propositions: *lab
    task: >-
      Press the right lever and then go to the feeder, whatever the light and the tone do.
    edges:
      - [0, right, 1]
      - [1, feeder, done]

  - name: both-levers
    family: simultaneous
    split: tune
    propositions: *lab
    task: >-
      Hold both levers down at the same time, then go to the feeder.
    edges:
      - [0, left & right, 1]
      - [1, feeder, done]

  - name: ridge-photo
    family: simultaneous
    split: tune
    propositions: *rover
    task: >-
      Take a photograph while on the ridge, then return to the lander.
    edges:
      - [0, photo & ridge, 1]
      - [1, lander, done]

  - name: sunlit-uplink
    family: simultaneous
    split: tune
    propositions: *rover
    task: >-
      Drill a sample, then send data to the orbiter at a moment when you are not in shadow.
    edges:
      - [0, drill, 1]
      - [1, uplink & !shade, done]

  - name: never-together
    family: simultaneous
    split: tune
    propositions: *lab
    task: >-
      Run in the wheel and then go to the feeder. The two levers must never be down together.
    edges:
      - [0, left & right, lost]
      - [0, wheel, 1]
      - [1, left & right, lost]
      - [1, feeder, done]

  - name: two-balls
    family: simultaneous
    split: test
    propositions: *water
    task: >-
      Touch a red and a green ball simultaneously, and later a blue one.
    edges:
      - [0, a & b, 1]
      - [1, c, done]

  - name: lit-press
    family: simultaneous
    split: test
    propositions: *lab
    task: >-
      Run in the wheel, then press the left lever while the light is on.
    edges:
      - [0, wheel, 1]
      - [1, left & light, done]

  - name: patrol
    family: repetition
    split: tune
    propositions: *office
    task: >-
      Patrol A, B and C in that order, over and over. Each completed round is rewarded.
    edges:
      - [0, a, 1]
      - [1, b, 2]
      - [2, c, done]
      - [done, a, 1]
      - [done, true, 0]

  - name: shuttle
    family: repetition
    split: tune
    propositions: *depot
    task: >-
      Keep shuttling boxes from the shelf to the packing table; every delivery is paid.
    edges:
      - [0, s, 1]
      - [1, k, done]
      - [done, s, 1]
      - [done, true, 0]

  - name: endless-rounds
    family: repetition
    split: tune
    propositions: *ward
    task: >-
      For the whole shift, fetch medicine from the pharmacy, give it to the patient and wash your
      hands, again and again. Never enter the isolation room.
    edges:
      - [0, p5, lost]
      - [0, p1, 1]
      - [1, p5, lost]
      - [1, p2, 2]
      - [2, p5, lost]
      - [2, p3, done]
      - [done, p5, lost]
      - [done, p1, 1]
      - [done, true, 0]

  - name: quick-response
    family: repetition
    split: tune
    propositions: *lab
    task: >-
      Press the left lever on the very next step after the tone sounds. If you miss it, wait for
      another tone.
    edges:
      - [0, tone, 1]
      - [1, left, done]
      - [1, "!tone", 0]

  - name: gem-cycle
    family: repetition
    split: test
    propositions: *craft
    task: >-
      Get iron, use the factory, get a gem, and start over. Every cycle earns a reward.
    edges:
      - [0, f, 1]
      - [1, e, 2]
      - [2, h, done]
      - [done, f, 1]
      - [done, true, 0]

  - name: dropped-key
    family: repetition
    split: test
    propositions: *dungeon
    task: >-
      Pick up the key and open the door. If you step on lava in between, you drop the key and must
      pick it up again.
    edges:
      - [0, key, 1]
      - [1, lava, 0]
      - [1, door, done]

  - name: siege-tower
    family: case studies
    split: test
    propositions: *siege
    task: >-
      You play ego. Arm yourself at your armoury, then storm the opponent's watchtower, then raid
      its treasury. You lose if the opponent gets to your watchtower before you have stormed theirs.
    edges:
      - [0, rival_storms, lost]
      - [0, ego_arms, 1]
      - [1, rival_storms, lost]
      - [1, ego_storms, 2]
      - [2, ego_raids, done]

  - name: orchard-cider
    family: case studies
    split: test
    propositions: *orchard
    task: >-
      This is the task for rival. It takes a ladder from its shed, goes on to its tree to pick
      apples, runs them through its press and finally brings the cider to the market.
    edges:
      - [0, rival_shed, 1]
      - [1, rival_tree, 2]
      - [2, rival_press, 3]
      - [3, rival_market, done]

  - name: bureau-tea
    family: office
    split: test
    propositions: *bureau
    task: >-
      get tea, take it to the manager's desk, then go to room C. don't knock over any plants
    edges:
      - [0, x, lost]
      - [0, t, 1]
      - [1, x, lost]
      - [1, m, 2]
      - [2, x, lost]
      - [2, c, done]

  - name: bureau-talk
    family: office
    split: test
    propositions: *bureau
    task: >-
      There's a talk in meeting room B, so the agent has to show up there with the projector and
      the handouts (doesn't matter which it grabs first). Knocking over a plant fails the episode.
    edges:
      - [0, x, lost]
      - [0, h & j, both]
      - [0, h, h]
      - [0, j, j]
      - [h, x, lost]
      - [h, j, both]
      - [j, x, lost]
      - [j, h, both]
      - [both, x, lost]
      - [both, b, done]

  - name: homestead-glass
    family: crafting
    split: test
    propositions: *homestead
    task: >-
      The goal is a pane of glass. Glass is fired in the kiln from sand and coal, and the agent
      starts with neither.
    edges:
      - [0, b & c, both]
      - [0, b, b]
      - [0, c, c]
      - [b, c, both]
      - [c, b, both]
      - [both, d, done]

  - name: homestead-candle
    family: crafting
    split: test
    propositions: *homestead
    task: >-
      Candle recipe: gather flax, spin it into a wick at the spinning wheel, and combine the wick
      with beeswax at the crafting table. Beeswax can be picked up whenever, as long as you have it
      before that last step.
    edges:
      - [0, e & g, e_g]
      - [0, e, e]
      - [0, g, g]
      - [g, e, e_g]
      - [e, f & g, ready]
      - [e, f, e_f]
      - [e, g, e_g]
      - [e_g, f, ready]
      - [e_f, g, ready]
      - [ready, h, done]

  - name: serve-at-last
    family: backwards
    split: test
    propositions: *kitchen
    task: >-
      We want the dish served. Serving comes after plating, and plating comes after frying the
      vegetables.
    edges:
      - [0, fry, 1]
      - [1, plate, 2]
      - [2, serve, done]

  - name: pad-at-last
    family: backwards
    split: test
    propositions: *airfield
    task: >-
      End the flight on the landing pad. Before landing, fly over the substation, and earlier still
      call at the relay mast.
    edges:
      - [0, p5, 1]
      - [1, p2, 2]
      - [2, p0, done]

  - name: coin-quota
    family: counting
    split: test
    propositions: *arcade
    task: >-
      Hit the switch, then collect 4 coins, then flag.
    edges:
      - [0, switch, 1]
      - [1, coin, 2]
      - [2, coin, 3]
      - [3, coin, 4]
      - [4, coin, 5]
      - [5, flag, done]

  - name: three-cans
    family: counting
    split: test
    propositions: *glasshouse
    task: >-
      The peppers need three canfuls, so fill the can at the tap and water them, three times in
      all.
    edges:
      - [0, u, 1]
      - [1, w, 2]
      - [2, u, 3]
      - [3, w, 4]
      - [4, u, 5]
      - [5, w, done]

  - name: safe-passage
    family: avoidance
    split: test
    propositions: *harbour
    task: >-
      The boat should round the buoy and then make for the island. The reef and the shipping lane
      are both no-go areas for the entire trip.
    edges:
      - [0, reef | lane, lost]
      - [0, buoy, 1]
      - [1, reef | lane, lost]
      - [1, island, done]

  - name: no-motorway
    family: avoidance
    split: test
    propositions: *airfield
    task: >-
      Never overfly the motorway. Waypoints, in order: substation, wind turbine, relay mast.
    edges:
      - [0, p3, lost]
      - [0, p2, 1]
      - [1, p3, lost]
      - [1, p1, 2]
      - [2, p3, lost]
      - [2, p5, done]

  - name: shielded-spikes
    family: only after
    split: test
    propositions: *arcade
    task: >-
      All you have to do is reach the flag. Spikes kill you unless you've already picked up the
      shield, after which they're harmless.
    edges:
      - [0, spikes, lost]
      - [0, flag, done]
      - [0, shield, 1]
      - [1, flag, done]

  - name: trailing-net
    family: only after
    split: test
    propositions: *harbour
    task: >-
      Cast the net, then pass the buoy, then tie up at the pier. Crossing the reef is fine at
      first, but once the net has been cast it counts as a failure.
    edges:
      - [0, net, 1]
      - [1, reef, lost]
      - [1, buoy, 2]
      - [2, reef, lost]
      - [2, pier, done]

  - name: either-site
    family: choices
    split: test
    propositions: *airfield
    task: >-
      Go to the relay mast first. Next, fly over the wind turbine or the substation (one is
      enough), and then come down on the landing pad.
    edges:
      - [0, p5, 1]
      - [1, p1 | p2, 2]
      - [2, p0, done]

  - name: level-routes
    family: choices
    split: test
    propositions: *arcade
    task: >-
      The level can be cleared in two ways, and either will do: bounce on the spring and later
      collect a coin, or hit the switch and later reach the flag.
    edges:
      - [0, spring & switch, both]
      - [0, spring, bounced]
      - [0, switch, switched]
      - [bounced, coin, done]
      - [bounced, switch, both]
      - [switched, flag, done]
      - [switched, spring, both]
      - [both, coin | flag, done]

  - name: plain-cooking
    family: irrelevant propositions
    split: test
    propositions: *kitchen
    task: >-
      Chop the vegetables, fry them, put them on a plate. We log seasoning and pan rinsing too, but
      neither affects the reward.
    edges:
      - [0, chop, 1]
      - [1, fry, 2]
      - [2, plate, done]

  - name: lathe-idle
    family: irrelevant propositions
    split: test
    propositions: *cell
    task: >-
      Ignore the lathe and the safety gate for this experiment. The arm simply picks a blank from
      the tray and then shows it to the inspection camera.
    edges:
      - [0, e1, 1]
      - [1, e3, done]

  - name: horn-at-buoy
    family: simultaneous
    split: test
    propositions: *harbour
    task: >-
      Refuel, then sound the horn just as you pass the buoy (same timestep), then head to the
      island.
    edges:
      - [0, fuel, 1]
      - [1, horn & buoy, 2]
      - [2, island, done]

  - name: gate-shut
    family: simultaneous
    split: test
    propositions: *cell
    task: >-
      The arm presses reset and afterwards moves to the lathe. Being at the lathe only counts on a
      step when the safety gate is not open; with the gate open, nothing happens.
    edges:
      - [0, e6, 1]
      - [1, e2 & !e5, done]

  - name: production-loop
    family: repetition
    split: test
    propositions: *cell
    task: >-
      Continuing task: pick a blank -> lathe -> inspection camera -> output bin, then repeat
      indefinitely. One reward per finished part.
    edges:
      - [0, e1, 1]
      - [1, e2, 2]
      - [2, e3, 3]
      - [3, e4, done]
      - [done, e1, 1]
      - [done, true, 0]

  - name: tomato-duty
    family: repetition
    split: test
    propositions: *glasshouse
    task: >-
      I'd like the robot to keep filling its can and watering the tomatoes, getting rewarded each
      time it completes that pair. If it ever tramples a seedling, it's over for good.
    edges:
      - [0, z, lost]
      - [0, u, 1]
      - [1, z, lost]
      - [1, v, done]
      - [done, z, lost]
      - [done, u, 1]
      - [done, true, 0]
