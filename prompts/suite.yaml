# Tasks in words, each with a reference DFA. The tasks and the references are model-labelled.
#
# An edge is [from, when, to]. Every reference starts in state 0 and accepts in `done`.
# Each family has eight tasks in each split:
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
  shopfloor: &shopfloor
    ego_tool: ego is at its tool station
    ego_remote: ego is at the remote station
    ego_part: ego is at its component store
    ego_assembly: ego is at its assembly point
    ego_dock: ego is at the loading dock
  twinline: &twinline
    ego_tool: ego is at its tool station
    ego_part: ego is at its component store
    ego_assembly: ego is at its assembly point
    ego_dock: ego is at the loading dock
    rival_tool: rival is at its tool station
    rival_remote: rival is at the remote station
    rival_part: rival is at its component store
    rival_assembly: rival is at its assembly point
    rival_dock: rival is at the loading dock
  mazeduel: &mazeduel
    ego_charges: ego is at its own powerhouse
    ego_dominates: ego is at rival's powerhouse
    ego_conquers: ego is at rival's base
    ego_neutral: ego is at a neutral base
    rival_charges: rival is at its own powerhouse
    rival_dominates: rival is at ego's powerhouse
    rival_conquers: rival is at ego's base
    rival_neutral: rival is at a neutral base
  mazechase: &mazechase
    ego_charges: ego is at its own powerhouse
    ego_dominates: ego is at rival's powerhouse
    rival_charges: rival is at its own powerhouse
    rival_dominates: rival is at ego's powerhouse
    contact: the two players are next to each other
  floorplan: &floorplan
    a: the agent is at corner A
    b: the agent is at corner B
    c: the agent is at corner C
    d: the agent is at corner D
    k: the agent takes the keycard
    m: the agent is in the mail room
    o: the agent is at the boss's office
    p: the agent is at the printer
    v: the agent bumps into a vase
  startup: &startup
    at_kitchen: the robot is in the kitchen
    at_copier: the robot is at the copier
    at_reception: the robot is at reception
    at_alice: the robot is at Alice's desk
    at_bob: the robot is at Bob's desk
    at_supplies: the robot is at the supply cupboard
    hit_furniture: the robot collides with furniture
    on_wet_floor: the robot is on the wet floor
  blockland: &blockland
    a: got logs
    b: got cobblestone
    c: got string
    d: got feathers
    e: got iron ore
    f: used the furnace
    g: used the crafting bench
    h: used the anvil
    i: got a diamond
    j: got flint
  survival: &survival
    get_wheat: harvests wheat
    get_egg: collects an egg
    get_milk: milks the cow
    get_reeds: cuts reeds
    get_hide: gets a hide
    use_mill: uses the mill
    use_oven: uses the oven
    use_tannery: uses the tannery
    use_desk: uses the writing desk
  cab: &cab
    at_red: the taxi is at the red stand
    at_green: the taxi is at the green stand
    at_blue: the taxi is at the blue stand
    at_yellow: the taxi is at the yellow stand
    pickup: the passenger gets in
    dropoff: the passenger gets out
    refuel: the taxi refuels
    on_toll: the taxi is on the toll road
    crash: the taxi hits a wall
  gridrooms: &gridrooms
    yellow_key: picks up the yellow key
    yellow_door: opens the yellow door
    purple_key: picks up the purple key
    purple_door: opens the purple door
    box: opens the box
    ball: picks up the ball
    goal: is on the goal square
    lava: is on a lava tile
    obstacle: is hit by a moving obstacle
  teamwork: &teamwork
    by: the yellow button is pressed
    bg: the green button is pressed
    br: the red button is pressed
    r1: agent 1 is at the rendezvous point
    r2: agent 2 is at the rendezvous point
    g1: agent 1 is at its goal
    g2: agent 2 is at its goal
    col: the agents collide
  bubbles: &bubbles
    r: the agent touches a red ball
    g: the agent touches a green ball
    b: the agent touches a blue ball
    o: the agent touches an orange ball
    p: the agent touches a purple ball
    w: the agent touches a white ball
    k: the agent touches a black ball
  fulfilment: &fulfilment
    inbound: the forklift is at the inbound bay
    rack: the forklift is at the storage rack
    scan: the forklift scans a barcode
    wrap: the forklift is at the wrapping machine
    outbound: the forklift is at the outbound bay
    charge: the forklift is on the charging pad
    walkway: the forklift is on the pedestrian walkway
    ramp: the forklift is on the ramp
  junction: &junction
    car_stopline: the car is at the stop line
    car_still: the car is stationary
    car_junction: the car is inside the junction
    car_signal: the car's indicator is on
    car_merge: the car changes lane
    car_parked: the car is in the parking bay
    car_offroad: the car is off the road
    env_red: the traffic light is red
    env_ped: a pedestrian is on the crossing
  rodent: &rodent
    poke: the mouse pokes the centre port
    cue: the odour cue is presented
    lick: the mouse licks the spout
    arm_l: the mouse is in the left arm
    arm_r: the mouse is in the right arm
    home: the mouse is in the start box
    grid: the mouse is on the shock grid
    groom: the mouse is grooming
  tabletop: &tabletop
    p0: the gripper grasps the cube
    p1: the cube is lifted
    p2: the cube is put in the drawer
    p3: the drawer is pulled open
    p4: the drawer is pushed shut
    p5: the gripper pushes the button
    p6: the gripper hits the glass
    p7: the arm is in its rest pose
  zones: &zones
    z_red: the robot is in the red zone
    z_blue: the robot is in the blue zone
    z_green: the robot is in the green zone
    z_pink: the robot is in the pink zone
    z_grey: the robot is in the grey zone
    hazard: the robot is in a hazard circle
    gremlin: the robot touches a gremlin
  seabed: &seabed
    diver: the submarine rescues a diver
    surface: the submarine is at the surface
    treasure: the submarine collects treasure
    wreck: the submarine is at the wreck
    ping: the submarine sends a sonar ping
    mine: the submarine touches a mine
    trench: the submarine is in the trench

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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
    propositions: *dungeon
    task: >-
      Leave by the exit once the dragon has been fought, which requires the sword.
    edges:
      - [0, sword, 1]
      - [1, dragon, 2]
      - [2, exit, done]

  - name: feeder-after
    family: backwards
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
    propositions: *craft
    task: >-
      Your bag already holds wood, iron and gold. All that is left is to get a gem.
    edges:
      - [0, h, done]

  - name: ignore-tone
    family: irrelevant propositions
    split: tune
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
    split: tune
    propositions: *water
    task: >-
      Touch a red and a green ball simultaneously, and later a blue one.
    edges:
      - [0, a & b, 1]
      - [1, c, done]

  - name: lit-press
    family: simultaneous
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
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
    split: tune
    propositions: *cell
    task: >-
      Ignore the lathe and the safety gate for this experiment. The arm simply picks a blank from
      the tray and then shows it to the inspection camera.
    edges:
      - [0, e1, 1]
      - [1, e3, done]

  - name: horn-at-buoy
    family: simultaneous
    split: tune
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
    split: tune
    propositions: *cell
    task: >-
      The arm presses reset and afterwards moves to the lathe. Being at the lathe only counts on a
      step when the safety gate is not open; with the gate open, nothing happens.
    edges:
      - [0, e6, 1]
      - [1, e2 & !e5, done]

  - name: production-loop
    family: repetition
    split: tune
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
    split: tune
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

  - name: assemble-and-ship
    family: case studies
    split: test
    propositions: *shopfloor
    task: >-
      The worker's job is done when the product reaches the loading dock. It gets its tool from the
      tool station, moves on to the component store, puts things together at the assembly point, and
      only then heads for the dock.
    edges:
      - [0, ego_tool, 1]
      - [1, ego_part, 2]
      - [2, ego_assembly, 3]
      - [3, ego_dock, done]

  - name: rival-returns-tool
    family: case studies
    split: test
    propositions: *twinline
    task: >-
      Reward machine for the rival robot only: tool station, component store, assembly point, and then
      back to the tool station to hand the tool in.
    edges:
      - [0, rival_tool, 1]
      - [1, rival_part, 2]
      - [2, rival_assembly, 3]
      - [3, rival_tool, done]

  - name: ego-kit
    family: case studies
    split: test
    propositions: *twinline
    task: >-
      You control ego. Assembly needs a tool from your tool station and a component from your store,
      and today you can fetch them in whichever order suits you. With both in hand, go to your
      assembly point.
    edges:
      - [0, ego_tool & ego_part, both]
      - [0, ego_tool, tool]
      - [0, ego_part, part]
      - [tool, ego_part, both]
      - [part, ego_tool, both]
      - [both, ego_assembly, done]

  - name: rival-late-calibration
    family: case studies
    split: test
    propositions: *twinline
    task: >-
      In this layout rival collects its component first. It then takes the component out to the remote
      station for testing, and from there to its own assembly point. No tool is needed.
    edges:
      - [0, rival_part, 1]
      - [1, rival_remote, 2]
      - [2, rival_assembly, done]

  - name: duel-guard-base
    family: case studies
    split: test
    propositions: *mazeduel
    task: >-
      Ego wins by visiting its own powerhouse, then rival's powerhouse, then rival's base. If rival
      sets foot in ego's base at any point before that is finished, ego has lost.
    edges:
      - [0, rival_conquers, lost]
      - [0, ego_charges, 1]
      - [1, rival_conquers, lost]
      - [1, ego_dominates, 2]
      - [2, rival_conquers, lost]
      - [2, ego_conquers, done]

  - name: chase-as-rival
    family: case studies
    split: test
    propositions: *mazechase
    task: >-
      Playing as rival: power up at home, get to ego's powerhouse, then tag ego by moving next to it.
      Should ego reach your powerhouse before you've made that powered-up visit to theirs, the game is
      lost. Later on it no longer matters.
    edges:
      - [0, ego_dominates, lost]
      - [0, rival_charges, 1]
      - [1, ego_dominates, lost]
      - [1, rival_dominates, 2]
      - [2, contact, done]

  - name: duel-charged-threat
    family: case studies
    split: test
    propositions: *mazeduel
    task: >-
      You are rival. Charge at your powerhouse, then dominate ego's powerhouse, then take ego's base.
      Ego is racing you: if it charges and then dominates your powerhouse before you have completed
      your first two steps, you lose (ties go to ego). An uncharged ego can't hurt you.
    edges:
      - [0, ego_charges & rival_charges, both]
      - [0, ego_charges, ego]
      - [0, rival_charges, rival]
      - [rival, rival_dominates, rules]
      - [rival, ego_charges, both]
      - [ego, ego_dominates, lost]
      - [ego, rival_charges, both]
      - [both, ego_dominates, lost]
      - [both, rival_dominates, rules]
      - [rules, rival_conquers, done]

  - name: duel-charge-race
    family: case studies
    split: test
    propositions: *mazeduel
    task: >-
      ego's objective: get to its own powerhouse strictly before rival gets to rival's own (otherwise
      ego can't win any more), then occupy a neutral base, then conquer rival's base
    edges:
      - [0, rival_charges, lost]
      - [0, ego_charges, 1]
      - [1, ego_neutral, 2]
      - [2, ego_conquers, done]

  - name: printout-for-boss
    family: office
    split: test
    propositions: *floorplan
    task: >-
      The boss is waiting for a printout, so go by the printer and then to the boss's office. Mind the
      vases: one bump and you've failed.
    edges:
      - [0, v, lost]
      - [0, p, 1]
      - [1, v, lost]
      - [1, o, done]

  - name: corner-loop
    family: office
    split: test
    propositions: *floorplan
    task: >-
      One lap: corner C -> corner A -> corner D -> back to corner C. No bumping into vases.
    edges:
      - [0, v, lost]
      - [0, c, 1]
      - [1, v, lost]
      - [1, a, 2]
      - [2, v, lost]
      - [2, d, 3]
      - [3, v, lost]
      - [3, c, done]

  - name: card-and-printout
    family: office
    split: test
    propositions: *floorplan
    task: >-
      The agent needs to have taken the keycard and stopped at the printer, in either order, before it
      goes to the mail room to finish. It must not bump into a vase along the way.
    edges:
      - [0, v, lost]
      - [0, k & p, both]
      - [0, k, k]
      - [0, p, p]
      - [k, v, lost]
      - [k, p, both]
      - [p, v, lost]
      - [p, k, both]
      - [both, v, lost]
      - [both, m, done]

  - name: post-run
    family: office
    split: test
    propositions: *floorplan
    task: >-
      Grab the keycard, drop by the mail room and then report to the boss, leaving every vase
      untouched.
    edges:
      - [0, v, lost]
      - [0, k, 1]
      - [1, v, lost]
      - [1, m, 2]
      - [2, v, lost]
      - [2, o, done]

  - name: two-coffees-out
    family: office
    split: test
    propositions: *startup
    task: >-
      Get coffee from the kitchen, then serve both Alice and Bob at their desks. Either of them can be
      first, and one kitchen trip covers both. Any collision with furniture is a failure.
    edges:
      - [0, hit_furniture, lost]
      - [0, at_kitchen, 1]
      - [1, hit_furniture, lost]
      - [1, at_alice & at_bob, done]
      - [1, at_alice, alice]
      - [1, at_bob, bob]
      - [alice, hit_furniture, lost]
      - [alice, at_bob, done]
      - [bob, hit_furniture, lost]
      - [bob, at_alice, done]

  - name: parcel-for-bob
    family: office
    split: test
    propositions: *startup
    task: >-
      A parcel for Bob is sitting at reception. Could the robot fetch it and bring it over to his
      desk, staying off the wet floor the whole time?
    edges:
      - [0, on_wet_floor, lost]
      - [0, at_reception, 1]
      - [1, on_wet_floor, lost]
      - [1, at_bob, done]

  - name: restock-copier
    family: office
    split: test
    propositions: *startup
    task: >-
      Take paper from the supply cupboard to the copier and then let Alice know at her desk. Avoid
      hitting furniture.
    edges:
      - [0, hit_furniture, lost]
      - [0, at_supplies, 1]
      - [1, hit_furniture, lost]
      - [1, at_copier, 2]
      - [2, hit_furniture, lost]
      - [2, at_alice, done]

  - name: signatures
    family: office
    split: test
    propositions: *startup
    task: >-
      Collect a signature at Alice's desk and one at Bob's (any order) and hand the form in at
      reception. wet floor = fail
    edges:
      - [0, on_wet_floor, lost]
      - [0, at_alice & at_bob, both]
      - [0, at_alice, alice]
      - [0, at_bob, bob]
      - [alice, on_wet_floor, lost]
      - [alice, at_bob, both]
      - [bob, on_wet_floor, lost]
      - [bob, at_alice, both]
      - [both, on_wet_floor, lost]
      - [both, at_reception, done]

  - name: horseshoe
    family: crafting
    split: test
    propositions: *blockland
    task: >-
      Forge a horseshoe: mine iron ore, smelt it in the furnace and hammer it out on the anvil.
    edges:
      - [0, e, 1]
      - [1, f, 2]
      - [2, h, done]

  - name: fishing-rod
    family: crafting
    split: test
    propositions: *blockland
    task: >-
      fishing rod = logs + string, put together at the crafting bench. Inventory starts empty.
    edges:
      - [0, a & c, both]
      - [0, a, a]
      - [0, c, c]
      - [a, c, both]
      - [c, a, both]
      - [both, g, done]

  - name: arrows
    family: crafting
    split: test
    propositions: *blockland
    task: >-
      To craft arrows the agent has to gather flint, logs and feathers, in no particular order, and
      then use the crafting bench.
    edges:
      - [0, j & a & d, all]
      - [0, j & a, j_a]
      - [0, j & d, j_d]
      - [0, a & d, a_d]
      - [0, j, j]
      - [0, a, a]
      - [0, d, d]
      - [j, a & d, all]
      - [j, a, j_a]
      - [j, d, j_d]
      - [a, j & d, all]
      - [a, j, j_a]
      - [a, d, a_d]
      - [d, j & a, all]
      - [d, j, j_d]
      - [d, a, a_d]
      - [j_a, d, all]
      - [j_d, a, all]
      - [a_d, j, all]
      - [all, g, done]

  - name: diamond-hunt
    family: crafting
    split: test
    propositions: *blockland
    task: >-
      The agent is after a diamond, which can't be mined without a pickaxe. Pickaxes are made on the
      crafting bench out of cobblestone and logs; it has none of these things yet.
    edges:
      - [0, a & b, both]
      - [0, a, a]
      - [0, b, b]
      - [a, b, both]
      - [b, a, both]
      - [both, g, pick]
      - [pick, i, done]

  - name: iron-sword
    family: crafting
    split: test
    propositions: *blockland
    task: >-
      An iron sword is finished on the anvil and needs an ingot and a log for the grip. You get the
      ingot by mining iron ore and then using the furnace. The logs can be chopped before, between or
      after those two steps.
    edges:
      - [0, e & a, e_a]
      - [0, e, e]
      - [0, a, a]
      - [a, e, e_a]
      - [e, f & a, ready]
      - [e, f, e_f]
      - [e, a, e_a]
      - [e_a, f, ready]
      - [e_f, a, ready]
      - [ready, h, done]

  - name: custard
    family: crafting
    split: test
    propositions: *survival
    task: >-
      Bake a custard in the oven. Ingredients, to be collected first in whatever order: an egg, milk.
    edges:
      - [0, get_egg & get_milk, both]
      - [0, get_egg, egg]
      - [0, get_milk, milk]
      - [egg, get_milk, both]
      - [milk, get_egg, both]
      - [both, use_oven, done]

  - name: bound-book
    family: crafting
    split: test
    propositions: *survival
    task: >-
      I want the agent to make a book at the writing desk. For that it has to have cut reeds, and it
      has to have leather, which means getting a hide and taking it to the tannery. It's up to the
      agent when it cuts the reeds.
    edges:
      - [0, get_hide & get_reeds, hide_reeds]
      - [0, get_hide, hide]
      - [0, get_reeds, reeds]
      - [reeds, get_hide, hide_reeds]
      - [hide, use_tannery & get_reeds, ready]
      - [hide, use_tannery, leather]
      - [hide, get_reeds, hide_reeds]
      - [hide_reeds, use_tannery, ready]
      - [leather, get_reeds, ready]
      - [ready, use_desk, done]

  - name: pancakes
    family: crafting
    split: test
    propositions: *survival
    task: >-
      Pancakes: harvest wheat, grind it at the mill, milk the cow, use the oven. Only the milking is
      flexible; it can go anywhere ahead of the oven.
    edges:
      - [0, get_wheat & get_milk, wheat_milk]
      - [0, get_wheat, wheat]
      - [0, get_milk, milk]
      - [milk, get_wheat, wheat_milk]
      - [wheat, use_mill & get_milk, ready]
      - [wheat, use_mill, flour]
      - [wheat, get_milk, wheat_milk]
      - [wheat_milk, use_mill, ready]
      - [flour, get_milk, ready]
      - [ready, use_oven, done]

  - name: ball-behind-door
    family: backwards
    split: test
    propositions: *gridrooms
    task: >-
      Pick up the ball. It's behind the purple door, which you'll have to open with the purple key,
      and the key can only be picked up once you have opened the box it is hidden in.
    edges:
      - [0, box, 1]
      - [1, purple_key, 2]
      - [2, purple_door, 3]
      - [3, ball, done]

  - name: fare-after-fuel
    family: backwards
    split: test
    propositions: *cab
    task: >-
      The drop-off is the last thing that happens. It follows the pickup, and the taxi has to refuel
      ahead of the pickup.
    edges:
      - [0, refuel, 1]
      - [1, pickup, 2]
      - [2, dropoff, done]

  - name: buttons-unwound
    family: backwards
    split: test
    propositions: *teamwork
    task: >-
      Agent 1 has to reach its goal after the red button has been pressed. Red only works after green
      has been pressed.
    edges:
      - [0, bg, 1]
      - [1, br, 2]
      - [2, g1, done]

  - name: shut-it-last
    family: backwards
    split: test
    propositions: *tabletop
    task: >-
      Push the drawer shut, but not until you've put the cube in it, which in turn has to wait until
      you've pulled the drawer open.
    edges:
      - [0, p3, 1]
      - [1, p2, 2]
      - [2, p4, done]

  - name: outbound-prerequisites
    family: backwards
    split: test
    propositions: *fulfilment
    task: >-
      Final step: outbound bay. Step before that: wrapping machine. And before that: storage rack.
    edges:
      - [0, rack, 1]
      - [1, wrap, 2]
      - [2, outbound, done]

  - name: lick-preceded
    family: backwards
    split: test
    propositions: *rodent
    task: >-
      A trial is correct when the mouse licks the spout following a run into the left arm, that run
      having itself been preceded by a poke in the centre port.
    edges:
      - [0, poke, 1]
      - [1, arm_l, 2]
      - [2, lick, done]

  - name: pink-after-grey
    family: backwards
    split: test
    propositions: *zones
    task: >-
      Go to the pink zone after going to the grey zone, and start the whole thing off with a visit to
      the blue one.
    edges:
      - [0, z_blue, 1]
      - [1, z_grey, 2]
      - [2, z_pink, done]

  - name: surface-with-gold
    family: backwards
    split: test
    propositions: *seabed
    task: >-
      The sub should come up to the surface once it has collected the treasure, though it can't
      collect anything until it has been to the wreck.
    edges:
      - [0, wreck, 1]
      - [1, treasure, 2]
      - [2, surface, done]

  - name: six-divers
    family: counting
    split: test
    propositions: *seabed
    task: >-
      Rescue six divers and surface afterwards.
    edges:
      - [0, diver, 1]
      - [1, diver, 2]
      - [2, diver, 3]
      - [3, diver, 4]
      - [4, diver, 5]
      - [5, diver, 6]
      - [6, surface, done]

  - name: fixed-ratio
    family: counting
    split: test
    propositions: *rodent
    task: >-
      FR3 schedule: after the odour cue, the mouse must make three centre-port pokes, and then a lick
      at the spout completes the trial.
    edges:
      - [0, cue, 1]
      - [1, poke, 2]
      - [2, poke, 3]
      - [3, poke, 4]
      - [4, lick, done]

  - name: three-fares
    family: counting
    split: test
    propositions: *cab
    task: >-
      The shift is over after three fares, a fare being a pickup followed by a drop-off.
    edges:
      - [0, pickup, 1]
      - [1, dropoff, 2]
      - [2, pickup, 3]
      - [3, dropoff, 4]
      - [4, pickup, 5]
      - [5, dropoff, done]

  - name: stone-and-ore
    family: counting
    split: test
    propositions: *blockland
    task: >-
      mine cobblestone x2, then iron ore x3
    edges:
      - [0, b, 1]
      - [1, b, 2]
      - [2, e, 3]
      - [3, e, 4]
      - [4, e, done]

  - name: two-pallets
    family: counting
    split: test
    propositions: *fulfilment
    task: >-
      There are two pallets at the inbound bay and the forklift carries one at a time. So it drives
      inbound bay to storage rack two times over, and after that parks on the charging pad.
    edges:
      - [0, inbound, 1]
      - [1, rack, 2]
      - [2, inbound, 3]
      - [3, rack, 4]
      - [4, charge, done]

  - name: button-four
    family: counting
    split: test
    propositions: *tabletop
    task: >-
      The episode is a success as soon as the gripper has pushed the button on four timesteps (they
      don't have to be consecutive).
    edges:
      - [0, p5, 1]
      - [1, p5, 2]
      - [2, p5, 3]
      - [3, p5, done]

  - name: white-pair
    family: counting
    split: test
    propositions: *bubbles
    task: >-
      Touch orange once, white twice and purple once, in this order.
    edges:
      - [0, o, 1]
      - [1, w, 2]
      - [2, w, 3]
      - [3, p, done]

  - name: zone-laps
    family: counting
    split: test
    propositions: *zones
    task: >-
      Start by going to the green zone. From there do two laps, where one lap is the red zone and then
      the blue zone.
    edges:
      - [0, z_green, 1]
      - [1, z_red, 2]
      - [2, z_blue, 3]
      - [3, z_red, 4]
      - [4, z_blue, done]

  - name: doorkey-hazards
    family: avoidance
    split: test
    propositions: *gridrooms
    task: >-
      Use the yellow key to open the yellow door and then get to the goal square. You don't start with
      the key. The episode terminates with no reward on lava or if a moving obstacle hits you.
    edges:
      - [0, lava | obstacle, lost]
      - [0, yellow_key, 1]
      - [1, lava | obstacle, lost]
      - [1, yellow_door, 2]
      - [2, lava | obstacle, lost]
      - [2, goal, done]

  - name: reach-avoid
    family: avoidance
    split: test
    propositions: *zones
    task: >-
      Eventually reach the green zone, and until then stay out of the red zone, the grey zone and the
      hazard circles.
    edges:
      - [0, z_red | z_grey | hazard, lost]
      - [0, z_green, done]

  - name: toll-free
    family: avoidance
    split: test
    propositions: *cab
    task: >-
      This passenger refuses to pay tolls, so the toll road is out from the very start of the episode.
      Pick them up, drive to the yellow stand, then let them out.
    edges:
      - [0, on_toll, lost]
      - [0, pickup, 1]
      - [1, on_toll, lost]
      - [1, at_yellow, 2]
      - [2, on_toll, lost]
      - [2, dropoff, done]

  - name: no-bumping
    family: avoidance
    split: test
    propositions: *teamwork
    task: >-
      The team presses the yellow button, then the green button, and then agent 2 goes to its goal. A
      collision at any time ruins the episode.
    edges:
      - [0, col, lost]
      - [0, by, 1]
      - [1, col, lost]
      - [1, bg, 2]
      - [2, col, lost]
      - [2, g2, done]

  - name: poison-bubbles
    family: avoidance
    split: test
    propositions: *bubbles
    task: >-
      Black and white balls are poisonous. Without touching either kind, touch purple, followed by
      green.
    edges:
      - [0, k | w, lost]
      - [0, p, 1]
      - [1, k | w, lost]
      - [1, g, done]

  - name: stay-on-tarmac
    family: avoidance
    split: test
    propositions: *junction
    task: >-
      Drive through the junction and then into the parking bay. Safety constraint: the car never
      leaves the road.
    edges:
      - [0, car_offroad, lost]
      - [0, car_junction, 1]
      - [1, car_offroad, lost]
      - [1, car_parked, done]

  - name: mind-the-glass
    family: avoidance
    split: test
    propositions: *tabletop
    task: >-
      There's a glass standing on the table and hitting it counts as failure. The arm should grasp the
      cube, lift it, and go back to its rest pose.
    edges:
      - [0, p6, lost]
      - [0, p0, 1]
      - [1, p6, lost]
      - [1, p1, 2]
      - [2, p6, lost]
      - [2, p7, done]

  - name: forklift-safety
    family: avoidance
    split: test
    propositions: *fulfilment
    task: >-
      Neither the pedestrian walkway nor the ramp may be used. Move a pallet from the storage rack to
      the outbound bay.
    edges:
      - [0, walkway | ramp, lost]
      - [0, rack, 1]
      - [1, walkway | ramp, lost]
      - [1, outbound, done]

  - name: signal-then-merge
    family: only after
    split: test
    propositions: *junction
    task: >-
      The car's goal is the parking bay. It doesn't have to change lanes, but doing so before it has
      ever switched on the indicator is a violation and fails the run.
    edges:
      - [0, car_merge, lost]
      - [0, car_parked, done]
      - [0, car_signal, 1]
      - [1, car_parked, done]

  - name: impulsive-lick
    family: only after
    split: test
    propositions: *rodent
    task: >-
      The mouse pokes the centre port, waits for the odour cue, and then licks. Any lick before that
      cue is premature and the trial is lost, even if it comes before the poke.
    edges:
      - [0, lick, lost]
      - [0, poke, 1]
      - [1, lick, lost]
      - [1, cue, 2]
      - [2, lick, done]

  - name: sweep-first
    family: only after
    split: test
    propositions: *seabed
    task: >-
      Collect the treasure. Entering the trench is forbidden until a sonar ping has been sent; after a
      ping it's allowed. Pinging is otherwise optional.
    edges:
      - [0, trench, lost]
      - [0, treasure, done]
      - [0, ping, 1]
      - [1, treasure, done]

  - name: until-blue
    family: only after
    split: test
    propositions: *zones
    task: >-
      Don't enter pink until you have been in blue. You need to visit blue, and some time later green.
    edges:
      - [0, z_pink, lost]
      - [0, z_blue, 1]
      - [1, z_green, done]

  - name: passenger-aboard
    family: only after
    split: test
    propositions: *cab
    task: >-
      Pick up the passenger and drive to the green stand. Nobody cares if the empty taxi scrapes a
      wall, but hitting one after the pickup is game over.
    edges:
      - [0, pickup, 1]
      - [1, crash, lost]
      - [1, at_green, done]

  - name: no-going-back
    family: only after
    split: test
    propositions: *fulfilment
    task: >-
      Rack, then wrapping machine, then outbound bay. Once the pallet has been wrapped, the forklift
      may no longer drive on the ramp.
    edges:
      - [0, rack, 1]
      - [1, wrap, 2]
      - [2, ramp, lost]
      - [2, outbound, done]

  - name: red-turns-deadly
    family: only after
    split: test
    propositions: *bubbles
    task: >-
      The agent has to touch green, then blue, then white. Touching green turns the red and orange
      balls lethal for the rest of the episode; up to then they're safe.
    edges:
      - [0, g, 1]
      - [1, r | o, lost]
      - [1, b, 2]
      - [2, r | o, lost]
      - [2, w, done]

  - name: armed-trap
    family: only after
    split: test
    propositions: *gridrooms
    task: >-
      Pick up the ball and then go to the goal. The box is booby-trapped: picking up the ball arms it,
      and opening it from then on kills the agent.
    edges:
      - [0, ball, 1]
      - [1, box, lost]
      - [1, goal, done]

  - name: any-stand
    family: choices
    split: test
    propositions: *cab
    task: >-
      After the pickup, take the passenger to the red, green or blue stand. Any of the three is fine.
    edges:
      - [0, pickup, 1]
      - [1, at_red | at_green | at_blue, done]

  - name: two-forks
    family: choices
    split: test
    propositions: *zones
    task: >-
      First (red zone or blue zone), then (green zone or pink zone).
    edges:
      - [0, z_red | z_blue, 1]
      - [1, z_green | z_pink, done]

  - name: all-buttons
    family: choices
    split: test
    propositions: *teamwork
    task: >-
      All three buttons (yellow, green, red) have to get pressed at some point. We don't care who
      presses what or in which order.
    edges:
      - [0, by & bg & br, done]
      - [0, by & bg, yg]
      - [0, by & br, yr]
      - [0, bg & br, gr]
      - [0, by, yellow]
      - [0, bg, green]
      - [0, br, red]
      - [yellow, bg & br, done]
      - [yellow, bg, yg]
      - [yellow, br, yr]
      - [green, by & br, done]
      - [green, by, yg]
      - [green, br, gr]
      - [red, by & bg, done]
      - [red, by, yr]
      - [red, bg, gr]
      - [yg, br, done]
      - [yr, bg, done]
      - [gr, by, done]

  - name: explore-both-arms
    family: choices
    split: test
    propositions: *rodent
    task: >-
      The mouse begins with a poke at the centre port. It then has to explore the left arm and the
      right arm, whichever it likes first, and finally return to the start box.
    edges:
      - [0, poke, 1]
      - [1, arm_l & arm_r, both]
      - [1, arm_l, left]
      - [1, arm_r, right]
      - [left, arm_r, both]
      - [right, arm_l, both]
      - [both, home, done]

  - name: own-itineraries
    family: choices
    split: test
    propositions: *teamwork
    task: >-
      Each agent has to pass through the rendezvous point and later reach its own goal. They don't
      need to be there together or wait for each other; the task is complete when both have done it.
    edges:
      - [0, r1 & r2, s11]
      - [0, r1, s10]
      - [0, r2, s01]
      - [s10, g1 & r2, s21]
      - [s10, g1, s20]
      - [s10, r2, s11]
      - [s01, r1 & g2, s12]
      - [s01, r1, s11]
      - [s01, g2, s02]
      - [s11, g1 & g2, done]
      - [s11, g1, s21]
      - [s11, g2, s12]
      - [s20, r2, s21]
      - [s02, r1, s12]
      - [s21, g2, done]
      - [s12, g1, done]

  - name: two-locks
    family: choices
    split: test
    propositions: *gridrooms
    task: >-
      Open both doors, yellow and purple. Each door needs the key of its colour picked up beforehand.
      You can carry both keys at once, and there are no other ordering constraints.
    edges:
      - [0, yellow_key & purple_key, s11]
      - [0, yellow_key, s10]
      - [0, purple_key, s01]
      - [s10, yellow_door & purple_key, s21]
      - [s10, yellow_door, s20]
      - [s10, purple_key, s11]
      - [s01, yellow_key & purple_door, s12]
      - [s01, yellow_key, s11]
      - [s01, purple_door, s02]
      - [s11, yellow_door & purple_door, done]
      - [s11, yellow_door, s21]
      - [s11, purple_door, s12]
      - [s20, purple_key, s21]
      - [s02, yellow_key, s12]
      - [s21, purple_door, done]
      - [s12, yellow_door, done]

  - name: something-to-eat
    family: choices
    split: test
    propositions: *survival
    task: >-
      The agent needs one meal, it doesn't matter which: milk the cow (it can drink that straight
      away), or collect an egg and then cook it in the oven.
    edges:
      - [0, get_milk, done]
      - [0, get_egg, 1]
      - [1, get_milk | use_oven, done]

  - name: either-job
    family: choices
    split: test
    propositions: *fulfilment
    task: >-
      Finish at least one of these jobs. Job 1: inbound bay, then storage rack. Job 2: wrapping
      machine, then outbound bay. Starting one doesn't commit you to it.
    edges:
      - [0, inbound & wrap, both]
      - [0, inbound, one]
      - [0, wrap, two]
      - [one, rack, done]
      - [one, wrap, both]
      - [two, outbound, done]
      - [two, inbound, both]
      - [both, rack | outbound, done]

  - name: empty-room
    family: irrelevant propositions
    split: test
    propositions: *gridrooms
    task: >-
      This is the sanity-check level. Keys, doors, the box and the ball are just distractors, and the
      agent gets its reward for stepping on the goal square.
    edges:
      - [0, goal, done]

  - name: grooming-ignored
    family: irrelevant propositions
    split: test
    propositions: *rodent
    task: >-
      The animal must run into the right arm and then lick the spout. Grooming bouts are recorded but
      not scored, and the shock grid is switched off for this session.
    edges:
      - [0, arm_r, 1]
      - [1, lick, done]

  - name: full-tank
    family: irrelevant propositions
    split: test
    propositions: *cab
    task: >-
      The tank is already full, so there's no need to refuel, and tolls are on the company. Drive to
      the blue stand, then the red stand, then the yellow stand.
    edges:
      - [0, at_blue, 1]
      - [1, at_red, 2]
      - [2, at_yellow, done]

  - name: no-penalty-black
    family: irrelevant propositions
    split: test
    propositions: *bubbles
    task: >-
      Purple then orange. Unlike in our earlier experiments, there is no penalty for black.
    edges:
      - [0, p, 1]
      - [1, o, done]

  - name: second-agent-idle
    family: irrelevant propositions
    split: test
    propositions: *teamwork
    task: >-
      Only agent 1 is being trained here: it should go to the rendezvous point and from there to its
      goal. What agent 2 does, and whether any buttons get pressed, is beside the point.
    edges:
      - [0, r1, 1]
      - [1, g1, done]

  - name: drawer-already-open
    family: irrelevant propositions
    split: test
    propositions: *tabletop
    task: >-
      The drawer starts out open and can be left that way. Grasp the cube, lift it and put it in the
      drawer. Pushing the button does nothing.
    edges:
      - [0, p0, 1]
      - [1, p1, 2]
      - [2, p2, done]

  - name: dud-mines
    family: irrelevant propositions
    split: test
    propositions: *seabed
    task: >-
      Mines? All duds, bump them as much as you like. Treasure is worth nothing either. Just rescue a
      diver.
    edges:
      - [0, diver, done]

  - name: scan-optional
    family: irrelevant propositions
    split: test
    propositions: *fulfilment
    task: >-
      Go from the charging pad to the inbound bay and back to the charging pad, beginning with a visit
      to the pad. Scanning barcodes is neither required nor penalised.
    edges:
      - [0, charge, 1]
      - [1, inbound, 2]
      - [2, charge, done]

  - name: meet-then-press
    family: simultaneous
    split: test
    propositions: *teamwork
    task: >-
      Both agents must be at the rendezvous point on the same step. After they have met, the red
      button has to be pressed, and then agent 1 goes to its goal.
    edges:
      - [0, r1 & r2, 1]
      - [1, br, 2]
      - [2, g1, done]

  - name: full-stop
    family: simultaneous
    split: test
    propositions: *junction
    task: >-
      Come to a complete stop at the stop line, i.e. be stationary and at the line at once, and then
      enter the junction.
    edges:
      - [0, car_stopline & car_still, 1]
      - [1, car_junction, done]

  - name: red-light-runner
    family: simultaneous
    split: test
    propositions: *junction
    task: >-
      Get the car into the parking bay. Being inside the junction while the light is red is an instant
      fail; either one alone is fine.
    edges:
      - [0, car_junction & env_red, lost]
      - [0, car_parked, done]

  - name: stand-to-stand
    family: simultaneous
    split: test
    propositions: *cab
    task: >-
      The passenger has to get in while the taxi is at the green stand, and later get out while it is
      at the red stand. Pickups and drop-offs elsewhere are simply ignored.
    edges:
      - [0, pickup & at_green, 1]
      - [1, dropoff & at_red, done]

  - name: clean-touch
    family: simultaneous
    split: test
    propositions: *bubbles
    task: >-
      Touch a blue ball without touching a black one at the same moment (if you do, it just doesn't
      count), then touch white.
    edges:
      - [0, b & !k, 1]
      - [1, w, done]

  - name: submerged-ping
    family: simultaneous
    split: test
    propositions: *seabed
    task: >-
      Visit the wreck, then send a sonar ping while not at the surface, then rescue a diver. Pings
      sent at the surface have no effect.
    edges:
      - [0, wreck, 1]
      - [1, ping & !surface, 2]
      - [2, diver, done]

  - name: sample-in-port
    family: simultaneous
    split: test
    propositions: *rodent
    task: >-
      Reward the mouse for licking the spout, provided that at some earlier time it was poking the
      centre port just as the odour cue was being presented.
    edges:
      - [0, poke & cue, 1]
      - [1, lick, done]

  - name: overlap-region
    family: simultaneous
    split: test
    propositions: *zones
    task: >-
      The zones overlap in places. Go to grey, and afterwards find a spot that lies in the red, blue
      and green zones all at once.
    edges:
      - [0, z_grey, 1]
      - [1, z_red & z_blue & z_green, done]

  - name: endless-fares
    family: repetition
    split: test
    propositions: *cab
    task: >-
      The taxi never goes off duty. It earns +1 whenever it completes a pickup and then a drop-off,
      after which it looks for the next passenger.
    edges:
      - [0, pickup, 1]
      - [1, dropoff, done]
      - [done, pickup, 1]
      - [done, true, 0]

  - name: night-watch
    family: repetition
    split: test
    propositions: *floorplan
    task: >-
      Night watch: mail room, printer, corner D, corner B, and round again forever, with a reward at
      the end of each circuit.
    edges:
      - [0, m, 1]
      - [1, p, 2]
      - [2, d, 3]
      - [3, b, done]
      - [done, m, 1]
      - [done, true, 0]

  - name: recurrence-safe
    family: repetition
    split: test
    propositions: *zones
    task: >-
      Visit blue and then green infinitely often (reward each time the pair is completed) while always
      avoiding gremlins and hazards.
    edges:
      - [0, gremlin | hazard, lost]
      - [0, z_blue, 1]
      - [1, gremlin | hazard, lost]
      - [1, z_green, done]
      - [done, gremlin | hazard, lost]
      - [done, z_blue, 1]
      - [done, true, 0]

  - name: salvage-runs
    family: repetition
    split: test
    propositions: *seabed
    task: >-
      Each salvage run is wreck, treasure, surface, and pays out on surfacing. Do as many runs as you
      can. Touch a mine and there are no more payouts, ever.
    edges:
      - [0, mine, lost]
      - [0, wreck, 1]
      - [1, mine, lost]
      - [1, treasure, 2]
      - [2, mine, lost]
      - [2, surface, done]
      - [done, mine, lost]
      - [done, wreck, 1]
      - [done, true, 0]

  - name: alternation
    family: repetition
    split: test
    propositions: *rodent
    task: >-
      Continuous alternation. The mouse runs left arm, start box, right arm, start box, is rewarded on
      finishing that sequence, and then the sequence begins anew. Wrong turns are not punished and
      don't reset anything.
    edges:
      - [0, arm_l, 1]
      - [1, home, 2]
      - [2, arm_r, 3]
      - [3, home, done]
      - [done, arm_l, 1]
      - [done, true, 0]

  - name: bakery-loop
    family: repetition
    split: test
    propositions: *survival
    task: >-
      wheat, mill, oven = one loaf. reward per loaf, loop forever
    edges:
      - [0, get_wheat, 1]
      - [1, use_mill, 2]
      - [2, use_oven, done]
      - [done, get_wheat, 1]
      - [done, true, 0]

  - name: combo-window
    family: repetition
    split: test
    propositions: *teamwork
    task: >-
      To succeed, the green button must be pressed exactly one timestep after a press of the yellow
      button. The agents can try as many times as they need, and one success is enough.
    edges:
      - [0, by, 1]
      - [1, bg, done]
      - [1, "!by", 0]

  - name: combo-breaker
    family: repetition
    split: test
    propositions: *bubbles
    task: >-
      Touch red, then green, then blue. Touching a black ball before you're through wipes your
      progress, so you have to begin again from red; black takes priority over anything touched on the
      same step.
    edges:
      - [0, r & !k, 1]
      - [1, k, 0]
      - [1, g, 2]
      - [2, k, 0]
      - [2, b, done]
