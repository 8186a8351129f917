"""English forms that no stemmer brings back to their base, so that "what did I buy" finds "bought"."""

# Forms that are more often another word (left, bit, rose, ground, lay) are omitted.
_FORMS = """
    become:became begin:began,begun blow:blew,blown break:broke,broken bring:brought build:built buy:bought
    catch:caught choose:chose,chosen come:came deal:dealt dig:dug draw:drew,drawn drink:drank,drunk
    drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found
    fly:flew,flown forget:forgot,forgotten freeze:froze,frozen get:got,gotten give:gave,given
    go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held keep:kept
    know:knew,known lead:led learn:learnt lend:lent lose:lost make:made mean:meant meet:met pay:paid
    ride:rode,ridden run:ran say:said see:saw,seen seek:sought sell:sold send:sent shoot:shot show:shown
    sing:sang,sung sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen
    swim:swam take:took,taken teach:taught tell:told think:thought throw:threw,thrown understand:understood
    wake:woke,woken wear:wore,worn win:won write:wrote,written child:children foot:feet man:men mouse:mice
    person:people tooth:teeth woman:women
"""

BASE_FORMS = {
    form: base for base, forms in (entry.split(":") for entry in _FORMS.split()) for form in forms.split(",")
}
