# Tasks in words, each with a reference DFA. The tasks and the references are model-labelled.
#
# An edge is [from, when, to]. Every reference starts in state 0 and accepts in `done`.
# In each family, the two tasks whose names have the larger SHA-256 were set aside (`test`) before
# any prompt was tuned. Tune on `tune` alone.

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
    split: test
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
    split: test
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
    split: test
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
    split: test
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
    split: test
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
    split: test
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
    split: test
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
    split: test
    propositions: *ward
    task: >-
      Finish at the nurse desk, but see the patient first, and prior to that collect the medicine
      from the pharmacy.
    edges:
      - [0, p1, 1]
      - [1, p2, 2]
      - [2, p4, done]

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
    split: test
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
    split: test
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
    split: test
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
    split: test
    propositions: *water
    task: >-
      Touch a blue ball and then a yellow one. Touching red or magenta loses the game.
    edges:
      - [0, a | f, lost]
      - [0, c, 1]
      - [1, a | f, lost]
      - [1, d, done]

  - name: dragon-armed
    family: only after
    split: test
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
    split: test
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
    split: test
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
    split: test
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

  - name: just-charge
    family: irrelevant propositions
    split: test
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
    split: test
    propositions: *office
    task: >-
      Go to C, then to A, then back to C. It makes no difference whether you pass the coffee or
      the mail.
    edges:
      - [0, c, 1]
      - [1, a, 2]
      - [2, c, done]

  - name: both-levers
    family: simultaneous
    split: test
    propositions: *lab
    task: >-
      Hold both levers down at the same time, then go to the feeder.
    edges:
      - [0, left & right, 1]
      - [1, feeder, done]

  - name: ridge-photo
    family: simultaneous
    split: test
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

  - name: patrol
    family: repetition
    split: test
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
    split: test
    propositions: *lab
    task: >-
      Press the left lever on the very next step after the tone sounds. If you miss it, wait for
      another tone.
    edges:
      - [0, tone, 1]
      - [1, left, done]
      - [1, "!tone", 0]
