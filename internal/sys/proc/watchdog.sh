# Each line of input lists the process groups that mugen has. The input ends
# when mugen closes it or dies, and the groups on the last line are ended.
trap '' HUP INT TERM
while read -r line; do listed=$line; done

groups=
for id in $listed; do
	case $id in
	# The leader is gone, so a process with its id would be a stranger.
	*-) kill -0 "${id%-}" || groups="$groups ${id%-}" ;;
	*) groups="$groups $id" ;;
	esac
done
[ -n "$groups" ] || exit 0

send() {
	for id in $groups; do kill -s "$1" -- "-$id"; done
	# Reaches further groups inside each session, where pkill can do that.
	pkill "-$1" -s "$(echo $groups | tr ' ' ,)"
}
send TERM &
sleep 0.3
send KILL
