# Two weeks in the life of a small shop, for the dashboard. Run in an empty repository.

pass() {
    jarvis wait || true
    JARVIS_NOW=$((JARVIS_NOW + $1))
}

# One change on a branch of its own. Its tests take $2 seconds and exit with $3.
merge_change() {
    git switch -qc "$1" main
    echo "sleep $2; echo '1 failed: test_refund_twice'; exit $3" >run-tests
    git add -A
    git commit -qm "Work on $1"
    git switch -q main
    jarvis merge "$1" || { [ "$3" != 0 ] && git branch -D "$1"; }
}

export JARVIS_NOW=$(($(date +%s) / 86400 * 86400 - 13 * 86400 + 9 * 3600))
cat >jarvis.toml <<'TOML'
gates.tests.run = "sh run-tests"
gates.lint.run = "sleep 0.1"
merge = [{ into = ["main"], tier = 3, gates = ["lint", "tests"] }]
redeploy = { build = "true", restart = "true" }
notify.desktop = false
monitor.min_free_mb = 0
agent = { backend = "command", run = "echo 'def export(): return []' > export.py" }

[services]
web.run = "true"
database.run = "true"
worker.run = "true"
search = { run = "test ! -e ../search-is-down", fix = "rm ../search-is-down" }
TOML
echo true >run-tests
git add -A
git commit -qm Start
jarvis trust --yes
jarvis install-hooks
jarvis collect

day=0
for change in cart:4:1 coupons:5:2 invoices:4:0 tax:6:3 login:5:1 images:5:0 wishlist:7:2 \
    stock:6:4 emails:8:1 ratings:7:2 shipping:9:0 refunds:3:3 receipts:8:1; do
    day=$((day + 1))
    name=${change%%:*} tenths=${change#*:} slips=${change##*:}
    rm -f draft_*.py
    for slip in $(seq "$slips"); do
        printf 'def step():\n    breakpoint()  # %s\n' "$name" >"draft_${day}_$slip.py"
    done
    case $name in tax | refunds) code=1 ;; *) code=0 ;; esac
    merge_change "$name" "0.${tenths%:*}" $code
    pass 0
    jarvis status
    pass $((86400 + day % 3 * 600))
done

rm -f draft_*.py
mkdir -p shop
printf 'def refund(order):\n    total = order.total\n    breakpoint()\n    return total\n' >shop/refunds.py
printf '{\n  "currency": "EUR",\n}\n' >shop/prices.json
printf 'Export the orders as CSV\n\n```toml\n%s\n```\n' \
    'pass = [{ name = "export", run = "test -e export.py" }]' >loop.md
git add -A
git commit -q --no-verify -m "Refund partial orders"
jarvis loop approve --yes
jarvis loop run
printf -- '- [%s] %s\n' x Cart x Coupons x Tax x Receipts \
    ' ' 'Refund partial orders' ' ' 'Export the orders' >.jarvis/checklist.md
pass 600
jarvis alerts resolve --all
jarvis alerts raise -p P2 --fix 'Renew it with certbot.' 'The TLS certificate expires in 9 days.'
touch ../search-is-down
pass 300
jarvis collect
echo "$JARVIS_NOW" >../now
