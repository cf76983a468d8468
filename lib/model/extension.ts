/** The manifest's public key. It fixes the extension's id, so that data survives a moved folder. */
export const EXTENSION_KEY =
  "MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEA4/s9LP3gLMsiaswRH3TccmOJZPF3BDUQIr1WUhud/PY6QnwqAW2fktJg9QJ7kWjxaevFWfvI4QzXnhtmK9m65sYDLSrp6avNxLJvlLT1jPDBr5zPoXnpdhFQzyAxgixOGj8T5g15CNxRhil57gFU7GpzPgsfzS7wqFIM9OoN9X0iPWiEzFjFgcsJiebpp1y9DEkqphffyau9si+V3KJ3ZLBByelc84jt326EeEv5+6qpQsZetXJJr1W5K4X9edJ3W3+l7NSR44aqzno1jE61+1T9bxBCdIspnXtOITYnHzziasQu9+HDLlMKyzLeHjrMI/ssVxazN0mQ7sP/l/dNZwIDAQAB";

/** What Chromium derives from that key. */
export const EXTENSION_ID = "bbdmfbdnliiljmdelfjcjnmigphcbnjg";
