# One invented person's notes, model-written and model-labelled. Questions are asked on Friday 13 June 2025.
# A thought is `name: "time text"`. A question is [text, the names that answer it, the answer];
# under `update` the first name holds the present value and the rest earlier ones.
thoughts:
  job1: "2024-09-02T08:10 I work at Halden Logistics as a data analyst, on the third floor by the canal."
  locker1: "2024-09-03T18:20 Gym locker code is 4711"
  rent1: "2024-09-05T09:00 Rent is 1,150 a month, standing order goes out on the 1st."
  penicillin: "2024-09-08T11:30 Came out in hives after amoxicillin. Doctor says to tell every clinic from now on."
  sourdough: "2024-09-10T20:15 Sourdough that finally worked: 500 g flour, 360 g water, 100 g starter, 10 g salt, overnight in the fridge."
  bikeframe: "2024-09-12T17:45 Bike frame number WTU284K0913S, in case it gets stolen"
  mumbday: "2024-09-14T10:00 Mum's birthday is 22 November. She keeps mentioning a proper pair of secateurs."
  piranesi: "2024-09-17T22:40 Finished Piranesi. Strange and lovely, the best novel I've read in years."
  stopcock: "2024-09-19T07:50 The stopcock is behind the washing machine, turn it clockwise."
  run1: "2024-09-21T09:30 My 5k personal best is 27:40."
  tomaspeanut: "2024-09-24T19:00 Tomas can't have peanuts, not even traces. He carries an EpiPen."
  appidea: "2024-09-26T23:10 Idea: a map of which benches in town get sun at which hour."
  gp1: "2024-09-28T12:00 My GP is Dr Okafor at the Mill Lane surgery."
  rain: "2024-09-30T16:20 Rain all day. Didn't leave the flat."
  paint: "2024-10-02T14:00 Hallway paint is Farrow & Ball No. 274 Ammonite, estate emulsion"
  lentloan: "2024-10-04T18:30 Lent Priya my cordless drill and the masonry bits."
  coffee: "2024-10-06T08:45 Coffee after two in the afternoon wrecks my sleep. Every single time."
  cartyre: "2024-10-08T13:15 Tyre pressures for the Skoda: 2.3 bar front, 2.1 rear."
  lisbon1: "2024-10-11T21:00 First evening in Lisbon. Grilled sardines at a tiny place in Alfama, O Velho Eurico."
  lisbon2: "2024-10-12T19:30 Took the train to Sintra and got soaked walking up to the Moorish castle."
  lisbon3: "2024-10-13T17:00 Pickpocket on tram 28 got my sunglasses, luckily nothing else."
  passport: "2024-10-15T09:10 Passport runs out in February 2027."
  piano1: "2024-10-17T20:00 Piano lessons are on Mondays at 6pm with Mrs Adeyemi."
  vetchip: "2024-10-19T11:00 Miso's microchip number is 985141002367481"
  catfood: "2024-10-21T07:30 Miso throws up anything with salmon in it. Stick to the chicken pouches."
  quote: "2024-10-23T22:00 'How we spend our days is, of course, how we spend our lives.' Annie Dillard"
  boiler: "2024-10-26T08:00 Boiler showed F22 again. Topping the pressure up to 1.5 bar with the grey tap underneath clears it."
  milk: "2024-10-27T17:10 Buy milk"
  dadstory: "2024-10-29T21:20 Dad told me he nearly emigrated to Canada in 1979, had the ticket, and then met Mum at a bus stop."
  budget1: "2024-11-01T10:00 Grocery budget is 280 a month."
  anacto: "2024-11-03T15:00 Ana is CTO at Brightwell."
  anaclimb: "2024-11-05T19:40 Ana runs the Thursday bouldering group."
  presenting: "2024-11-07T17:00 Shaky voice and sweaty hands through the whole quarterly review. I hate speaking to a room."
  lentils: "2024-11-09T19:15 Red lentil dal, twenty minutes: onion, ginger, turmeric, tin of coconut milk, lime at the end."
  insurance: "2024-11-12T12:30 Home contents insurance is with Aviva, policy HC-77310942, excess 250."
  spare: "2024-11-14T18:00 Left a spare key with Mr Kowalski at number 14."
  film1: "2024-11-16T23:00 Watched Past Lives with Jonas. Both of us quiet the whole way home."
  mumparty: "2024-11-22T22:30 Mum's 70th at the Anchor. She cried when Leila walked in, had no idea she'd flown over."
  pension: "2024-11-25T13:00 Raised my pension contribution to 8 percent, since the employer matches it."
  knee: "2024-11-27T08:20 Physio says the knee pain comes from weak glutes. Clamshells and side planks, three times a week."
  bins: "2024-11-29T07:00 Recycling goes out on alternate Wednesdays, glass in the green box."
  phone1: "2024-12-01T11:00 My mobile plan is with Vodafone, 18 a month."
  jonassize: "2024-12-03T16:45 Jonas takes a 43 in shoes and a medium in jumpers."
  podcast: "2024-12-05T08:30 Priya recommends the podcast 99% Invisible, start with the one on revolving doors."
  tired: "2024-12-07T23:30 Tired. Too much screen."
  mould: "2024-12-09T09:00 Black spots on the bathroom ceiling again. Emailed the landlord photos and asked for an extractor fan."
  carol: "2024-12-14T20:00 Carol service at St Anne's, mulled wine after. Freezing."
  gifts: "2024-12-18T12:00 Presents sorted: scarf for Leila, jigsaw for Dad, fountain pen for Jonas."
  xmas: "2024-12-25T21:00 Christmas at Mum and Dad's. The oven died and we did the turkey on the barbecue."
  grandma: "2024-12-27T15:00 Grandma's trick for crisp roast potatoes is to shake them in semolina after parboiling."
  goals: "2025-01-01T11:00 This year I want to finish a half marathon, hold a conversation in Portuguese, and put away 5,000."
  dry: "2025-01-03T20:00 No alcohol until February. Day three and already sleeping better."
  library: "2025-01-06T13:00 Library card 2841 0093 7765"
  plumber: "2025-01-08T10:30 Good plumber: Dave Mistry, 07700 900418. Came the same day and charged 60."
  snow: "2025-01-10T08:00 Snow! Walked to work along the towpath."
  argument: "2025-01-12T22:15 Row with Leila on the phone about who looks after Dad when he has his hip done. I said things I regret."
  savings: "2025-01-15T12:00 Moved the emergency fund to Marcus, it pays 4.3 percent."
  glasses: "2025-01-17T16:00 Eye test: right -2.25, left -1.75, slight astigmatism on the left."
  shoes: "2025-01-19T10:00 Brooks Ghost 16 in a 39 fit perfectly. The Hokas gave me blisters."
  book2: "2025-01-22T22:00 Gave up on Ulysses at page 140. Life is short."
  monstera: "2025-01-25T11:20 Monstera leaves going yellow from too much water. Wait until the top two inches are dry."
  dentist1: "2025-01-28T15:00 Dentist filled the lower left molar. She says I grind my teeth and should get a night guard."
  tax: "2025-01-30T21:00 Filed the tax return, reference SA-2025-88Q41. Refund of 312 due."
  interview: "2025-02-04T17:30 Interview at Birchwood Energy went well. They asked mostly about forecasting."
  ramen: "2025-02-07T21:00 Kanada-Ya with Tomas. Best tonkotsu in the city, go before six to skip the queue."
  whyleave: "2025-02-10T22:00 Decided to hand in my notice. Two years with nothing new to learn, and the commute eats ten hours a week."
  valentine: "2025-02-14T23:00 Jonas cooked risotto and set off the smoke alarm."
  dadhip: "2025-02-18T19:00 Dad's hip replacement went fine. Six weeks with no driving."
  apology: "2025-02-20T20:30 Said sorry to Leila. We agreed to take alternate weekends at Dad's."
  printer: "2025-02-23T14:00 Printer takes Brother TN-2420 toner"
  flu: "2025-02-26T10:00 Fever and aching all over, off sick."
  job2: "2025-03-03T08:30 I now work at Birchwood Energy as a forecasting lead. First day today."
  manager: "2025-03-04T12:30 My new manager Ingrid prefers a short written summary to a meeting."
  parking: "2025-03-06T09:00 Resident parking permit RP/5520/B covers zone B only."
  seeds: "2025-03-09T11:00 Sowed tomatoes and basil on the kitchen windowsill."
  locker2: "2025-03-11T18:40 Gym locker code is 9035"
  portuguese: "2025-03-13T21:00 Ser is for what something is, estar for how it is right now. Keep mixing them up."
  hike: "2025-03-16T18:00 Walked Kinder Scout with Priya and Tomas, 14 km, lost the path in fog."
  mot: "2025-03-19T16:00 Car passed its MOT, advisory on the rear brake pads."
  gp2: "2025-03-21T10:00 Switched surgery, my GP is now Dr Lindqvist at Parkside."
  headache: "2025-03-24T15:00 Third migraine this month, each one the day after red wine."
  concert: "2025-03-28T23:30 Saw Nils Frahm at the Barbican. He played the piano strings with toilet brushes."
  rent2: "2025-04-01T09:00 Rent went up to 1,225 a month from today."
  lend2: "2025-04-03T19:00 Tomas owes me 85 for the concert tickets."
  umbrella: "2025-04-05T13:00 Left my umbrella on the bus again"
  bizidea: "2025-04-07T23:00 What if the street shared a tool shed? Nobody needs their own ladder more than twice a year."
  stain: "2025-04-09T20:00 Washing-up liquid and bicarbonate of soda got the olive oil out of my linen shirt."
  half: "2025-04-13T14:00 Ran the Sheffield half marathon in 2:08:51. Cried a bit at the finish."
  piano2: "2025-04-15T19:00 Piano lessons have moved to Wednesdays at 7pm."
  leilababy: "2025-04-18T17:00 Leila is pregnant! Due in October. Not to tell Mum until the scan."
  easter: "2025-04-20T16:00 Egg hunt in the park with Priya's twins, Arun and Mira."
  vaccine: "2025-04-23T11:00 Miso had her booster. 4.6 kg, vet wants her down to 4.2."
  router: "2025-04-26T10:00 The wifi drops in the bedroom unless the router is on channel 11."
  lonely: "2025-04-29T22:45 Miss the old team more than I expected. Ate lunch alone again."
  phone2: "2025-05-02T12:00 Changed my mobile plan to Giffgaff, 10 a month."
  mattress: "2025-05-04T15:00 Ordered the Emma mattress, order EM-6604127. Can be sent back within 200 nights."
  budget2: "2025-05-06T09:00 Grocery budget is now 330 a month, prices being what they are."
  pottery: "2025-05-08T21:00 First go on a potter's wheel. Made something between a bowl and an ashtray."
  run2: "2025-05-10T09:45 New 5k personal best, 25:52!"
  wine: "2025-05-12T20:00 The white we liked at Ana's was an Albariño, Pazo de Señoráns."
  meditate: "2025-05-14T07:15 Ten minutes of breathing before I look at my phone makes the whole morning calmer."
  flight: "2025-05-16T13:00 Booked Tokyo: flight JL42 from Heathrow on 4 September, booking reference K7PX2M."
  ryokan: "2025-05-17T14:00 Ingrid says to stay a night at a ryokan in Hakone and to send luggage ahead by takkyubin."
  jrpass: "2025-05-18T11:00 The rail pass isn't worth it for just Tokyo and Kyoto. Buy single shinkansen tickets."
  puncture: "2025-05-20T18:30 Puncture on the way home. Inner tubes are 700x32c, Presta valve."
  blood: "2025-05-22T09:30 Blood results: ferritin low at 14. Iron tablets every other day, with orange juice and never with tea."
  house: "2025-05-24T16:00 Viewed the terrace on Albion Street. Lovely garden, but damp in the cellar and the roof sags."
  mortgage: "2025-05-27T12:30 Broker reckons we could borrow up to 310,000 between us."
  cafe: "2025-05-29T10:00 Café Müller on Bridge Street has sockets at every table and nobody minds if you stay."
  swim: "2025-05-31T08:30 First lido swim of the year, 16 degrees."
  shelves: "2025-06-02T19:00 Put up the shelves in the study."
  bookclub: "2025-06-04T21:30 Book club argued for two hours about Klara and the Sun."
  quiz: "2025-06-05T22:30 Came second in the pub quiz, let down by flags."
  market: "2025-06-07T12:00 Farmers' market, bought rhubarb and far too much cheese."
  wedding: "2025-06-08T17:00 Priya and Sam's wedding is on 19 July at Hazel Barn. I'm doing a reading."
  dentist2: "2025-06-09T09:15 Dentist appointment on 18 June at 14:30."
  haircut: "2025-06-09T18:00 Got a haircut yesterday, shorter than I meant."
  workshop: "2025-06-10T11:00 Ran the demand forecasting workshop for the trading desk."
  kayak: "2025-06-10T20:30 Evening kayaking on the reservoir with Jonas."
  report: "2025-06-11T10:00 The Q2 forecast report is due on 20 June."
  tomatoes: "2025-06-11T19:00 First flowers on the tomatoes."
  cartax: "2025-06-12T08:30 Must renew the car tax by 17 June."
  curry: "2025-06-12T20:00 Tomas came round, made a green curry and played Wingspan."
  vettomorrow: "2025-06-13T08:00 Take Miso to the vet tomorrow at 10."
  stamps: "2025-06-13T17:00 Need stamps and bin bags"
questions:
  paraphrase:
    - ["Which medicines am I allergic to?", penicillin, amoxicillin]
    - ["my bread recipe", sourdough, "500 g flour, 360 g water, 100 g starter, 10 g salt"]
    - ["What present would my mother like?", mumbday, secateurs]
    - ["How do I shut off the water?", stopcock, "the stopcock behind the washing machine"]
    - ["Do any of my friends have food allergies?", tomaspeanut, "Tomas, peanuts"]
    - ["Who borrowed my power tools?", lentloan, Priya]
    - ["Does caffeine keep me awake?", coffee, "yes, after 2pm"]
    - ["What was stolen from me on holiday?", lisbon3, sunglasses]
    - ["What shouldn't the cat eat?", catfood, salmon]
    - ["How did my parents meet?", dadstory, "at a bus stop"]
    - ["anxiety about public speaking", presenting, "shaky at the quarterly review"]
    - ["Which neighbour can let me in if I'm locked out?", spare, "Mr Kowalski at number 14"]
    - ["How much am I saving for retirement?", pension, "8 percent"]
    - ["What exercises was I told to do?", knee, "clamshells and side planks"]
    - ["mould in the flat", mould, "on the bathroom ceiling"]
    - ["What were my new year's resolutions?", goals, "half marathon, Portuguese, save 5,000"]
    - ["Who can fix a leaking pipe?", plumber, "Dave Mistry"]
    - ["What's my glasses prescription?", glasses, "right -2.25, left -1.75"]
    - ["Why did I quit my old job?", whyleave, "nothing new to learn and a long commute"]
    - ["How does my boss like to get updates?", manager, "a short written summary"]
    - ["What triggers my headaches?", headache, "red wine"]
    - ["Does anyone owe me money?", lend2, "Tomas, 85"]
    - ["how to remove a grease stain", stain, "washing-up liquid and bicarbonate of soda"]
    - ["When is Leila's baby expected?", leilababy, October]
    - ["What are Priya's children called?", easter, "Arun and Mira"]
    - ["Am I anaemic?", blood, "ferritin is low, at 14"]
    - ["How big a mortgage can we get?", mortgage, "310,000"]
    - ["a good place to work with a laptop", cafe, "Café Müller"]
    - ["The heating has stopped, what did I do to fix it before?", boiler, "top the pressure up to 1.5 bar"]
    - ["Which running trainers suit me?", shoes, "Brooks Ghost 16"]
    - ["What does Ana do for a living?", anacto, "CTO at Brightwell"]
  identifier:
    - ["WTU284K0913S", bikeframe, "the bike's frame number"]
    - ["What is HC-77310942?", insurance, "the home contents policy"]
    - ["F22", boiler, "a boiler fault, low pressure"]
    - ["Whose number is 07700 900418?", plumber, "Dave Mistry's"]
    - ["TN-2420", printer, "the printer's toner"]
    - ["K7PX2M", flight, "the Tokyo booking"]
    - ["order EM-6604127", mattress, "the Emma mattress"]
    - ["985141002367481", vetchip, "Miso's microchip"]
    - ["cafe muller", cafe, "a café on Bridge Street"]
    - ["RP/5520/B", parking, "the parking permit"]
  several:
    - ["What did I do in Portugal?", lisbon1 lisbon2 lisbon3, "ate sardines in Alfama, went to Sintra, rode tram 28"]
    - ["plans for the Japan trip", flight ryokan jrpass, "fly on 4 September, a ryokan in Hakone, single train tickets"]
    - ["What happened between me and Leila over Dad's operation?", argument apology, "a row, then an apology"]
    - ["Which books have I been reading?", piranesi book2 bookclub, "Piranesi, Ulysses, Klara and the Sun"]
    - ["How is the house hunt going?", house mortgage, "viewed Albion Street; can borrow 310,000"]
    - ["What has the dentist said or planned?", dentist1 dentist2, "a filling, a night guard, a visit on 18 June"]
  time:
    - ["What was I doing last Tuesday?", workshop kayak, "a workshop, then kayaking"]
    - ["What did I do yesterday?", curry, "had Tomas round"]
    - ["What is due next week?", dentist2 report cartax, "car tax, the dentist, the Q2 report"]
    - ["What do I have on tomorrow?", vettomorrow, "the vet at 10"]
    - ["What did I do last week?", shelves bookclub quiz market haircut, "shelves, book club, pub quiz, market, haircut"]
    - ["What happened on 13 April?", half, "the half marathon"]
    - ["What's coming up in July?", wedding, "Priya and Sam's wedding"]
    - ["What did I do on 8 June?", haircut, "got a haircut"]
    - ["Where did I eat out in February?", ramen, Kanada-Ya]
    - ["Which film did I see in November 2024?", film1, "Past Lives"]
    - ["When did I go walking in the fog?", hike, "16 March 2025"]
    - ["When does my passport expire?", passport, "February 2027"]
  update:
    - ["Where do I work?", job2 job1, "Birchwood Energy"]
    - ["What is my gym locker code?", locker2 locker1, "9035"]
    - ["How much is the rent?", rent2 rent1, "1,225"]
    - ["What's my fastest 5k?", run2 run1, "25:52"]
    - ["Who is my GP?", gp2 gp1, "Dr Lindqvist"]
    - ["When are my piano lessons?", piano2 piano1, "Wednesdays at 7pm"]
    - ["What is my budget for groceries?", budget2 budget1, "330"]
    - ["Which mobile plan am I on?", phone2 phone1, Giffgaff]
  unanswerable:
    - ["What is my blood type?"]
    - ["What is the capital of Mongolia?"]
    - ["What is my dog's name?"]
    - ["Which university did I go to?"]
    - ["How do I renew my fishing licence?"]
    - ["What did Gustavo say about the yacht?"]
    - ["ZX-99120-Q"]
    - ["What is my national insurance number?"]
    - ["notes on quantum chromodynamics"]
    - ["Which ski resort did we stay at?"]
    - ["How much bitcoin do I own?"]
    - ["What is Jonas's favourite football team?"]
    - ["When is my guitar exam?"]
    - ["What did I do in August 2019?"]
    - ["Who is my divorce lawyer?"]
    - ["how to descale the espresso machine"]
    - ["What tattoo did I want?"]
    - ["kubernetes ingress timeout"]
