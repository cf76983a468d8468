sectionTitle: On another computer
sectionBody: Pair with an Evener hub from its invitation, with no token to copy.
title: Pair with a hub
invitation: Invitation
invitationHint: Make one on the hub and paste its text here. It lasts ten minutes.
next: Next
compare: Ask to pair, then approve the request on the hub at {host}. Approve it only if the hub shows this same code.
ask: Ask to pair
waiting: Waiting for approval on the hub…
