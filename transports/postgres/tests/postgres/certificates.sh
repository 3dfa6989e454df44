# Makes NAME.crt and NAME.key for each certificate that the tests' server may show or its clients may trust.

key_kind='ec -pkeyopt ec_paramgen_curve:prime256v1'

# certificate NAME SUBJECT ISSUER EXTENSIONS [OPTIONS]: with no extensions, older OpenSSL makes version 1.
certificate() {
    name=$1 subject=$2 issuer=$3 extensions=$4; shift 4
    if [ -n "$extensions" ]; then
        echo "$extensions" | tr '|' '\n' > "$name.ext"
        set -- "$@" -extfile "$name.ext"
    fi
    if [ "$issuer" = self ]; then
        set -- "$@" -signkey "$name.key"
    else
        set -- "$@" -CA "$issuer.crt" -CAkey "$issuer.key" -CAcreateserial
    fi
    openssl req -nodes -newkey $key_kind -subj "$subject" -keyout "$name.key" -out "$name.csr"
    openssl x509 -req -in "$name.csr" -out "$name.crt" "$@"
}
authority='basicConstraints=critical,CA:true'
for_host='subjectAltName=DNS:db.corp.test'

certificate root /CN=root self "$authority"
certificate other_root /CN=root self "$authority"
certificate self /CN=localhost self "$authority"
certificate modern /CN=127.0.0.1 root subjectAltName=DNS:localhost
certificate misnamed /CN=localhost root subjectAltName=DNS:elsewhere
certificate plain /CN=localhost root ''
certificate expired /CN=localhost root '' -days 0
certificate client /CN=certified root ''

# under NAME EXTENSIONS [OPTIONS]: the root NAME, and the server's certificate under_NAME.
under() {
    root=$1; shift
    certificate "$root" "/CN=$root" self "$@"
    certificate "under_$root" /CN=server "$root" "$for_host"
}
under old_style ''
under lapsed "$authority" -days 0
under no_authority basicConstraints=CA:false
under no_signer "$authority|keyUsage=digitalSignature"
under for_clients "$authority|extendedKeyUsage=clientAuth"
under unknown "$authority|1.2.3.4=critical,DER:0500"
under shallow "$authority,pathlen:0"
under corp "$authority|nameConstraints=critical,permitted;DNS:corp.test,permitted;IP:10.0.0.0/255.0.0.0"
under not_corp "$authority|nameConstraints=critical,excluded;DNS:.corp.test"
under one_firm "$authority|nameConstraints=critical,permitted;dirName:firm|[firm]|O=Firm"

certificate common_inside /CN=db.corp.test corp basicConstraints=CA:false
certificate common_outside /CN=db.other.test corp basicConstraints=CA:false
certificate common_alike /CN=db.evilcorp.test corp ''
certificate common_excluded /CN=db.corp.test not_corp basicConstraints=CA:false
certificate address_inside /CN=server corp subjectAltName=IP:10.1.2.3
certificate address_outside /CN=server corp subjectAltName=IP:11.1.2.3
certificate of_firm /O=Firm/CN=server one_firm "$for_host"
certificate wildcard /CN=server root 'subjectAltName=DNS:*.corp.test'
certificate client_only /CN=db.corp.test self extendedKeyUsage=clientAuth
certificate signer_only /CN=server root "$for_host|keyUsage=keyCertSign"
certificate netscape_client /CN=server root "$for_host|nsCertType=client"

# through NAME ROOT EXTENSIONS [OPTIONS]: the intermediate NAME, and through_NAME, whose file holds both.
through() {
    link=$1; shift
    certificate "$link" "/CN=$link" "$@"
    certificate "through_$link" /CN=db.corp.test "$link" ''
    cat "$link.crt" >> "through_$link.crt"
}
through link root "$authority"
through lapsed_link root "$authority" -days 0
through server_link root basicConstraints=CA:false
through deep_link shallow "$authority"
through limited_link root "$authority|nameConstraints=critical,permitted;DNS:other.test"
certificate bare /CN=server link "$for_host"
cat link.crt root.crt > link_and_root.crt
openssl x509 -req -in lapsed.csr -signkey lapsed.key -extfile lapsed.ext | cat lapsed.crt - > renewed.crt

key_kind='ec -pkeyopt ec_paramgen_curve:secp521r1'
certificate p521 /CN=localhost self "$authority"
key_kind=rsa-pss
certificate pss /CN=localhost self "$authority"
key_kind=rsa:2048
certificate rsa /CN=localhost self "$authority"
